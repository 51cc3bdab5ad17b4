"""Run in this folder, it writes model.safetensors and graph.npz again."""

import gnnprobe
import torch
import torch.nn.functional as F
from citations import citations
from torch import Tensor, nn
from torch_geometric.nn import GCNConv


class Net(nn.Module):
    def __init__(self, features: int, classes: int, width: int = 32) -> None:
        super().__init__()
        self.convs = nn.ModuleList(GCNConv(size, width) for size in (features, width, width))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in self.convs)
        self.head = nn.Linear(width, classes)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = F.dropout(norm(conv(x, edge_index)).relu(), 0.5, self.training)
        return self.head(x).log_softmax(dim=-1)


torch.manual_seed(0)
data = citations()
model = Net(data.num_features, int(data.y.max()) + 1)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
for _ in range(100):
    optimizer.zero_grad()
    out = model(data.x, data.edge_index)
    F.nll_loss(out[data.train_mask], data.y[data.train_mask]).backward()
    optimizer.step()

gnnprobe.export(model, data, ".")
