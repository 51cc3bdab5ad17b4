"""An invented citation graph in the manner of ogbn-arxiv: dense features, and a split by age."""

import torch
from torch_geometric.data import Data


def citations(papers: int = 1200, topics: int = 5, features: int = 16) -> Data:
    """Each paper cites a few older ones, mostly on its own topic, and prefers those that are much cited.

    An edge leads from the cited paper to the citing one, so a paper hears from its references.
    """
    y = torch.randint(topics, (papers,))
    x = 0.4 * torch.randn(topics, features)[y] + torch.randn(papers, features)
    fame = torch.ones(papers)
    edges = []
    for paper in range(1, papers):
        appeal = fame[:paper].sqrt() * torch.where(y[:paper] == y[paper], 16.0, 1.0)
        cited = torch.multinomial(appeal, min(paper, int(torch.randint(1, 6, ()))))
        fame[cited] += 1
        edges += [(source, paper) for source in cited.tolist()]
    age = torch.arange(papers) / papers
    return Data(
        x=x,
        y=y,
        edge_index=torch.tensor(edges).T.contiguous(),
        train_mask=age < 0.55,
        val_mask=(age >= 0.55) & (age < 0.75),
        test_mask=age >= 0.75,
    )
