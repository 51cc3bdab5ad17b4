"""Models in the styles that people write, each with a graph. MODELS work, and REFUSED are turned down with a reason."""

import inspect

import torch
import torch.nn.functional as F
import torch_geometric.nn as G
from torch import nn
from torch_geometric import utils
from torch_geometric.data import Batch, Data, HeteroData

NODES, FEATURES, CLASSES, WIDTH = 40, 9, 4, 12
MODELS, REFUSED = {}, {}


def graph(nodes=NODES, undirected=False, **more):
    """Unless it is undirected, the graph has repeats and self-loops. more maps names to functions of the edge count."""
    edges = torch.randint(nodes, (2, 3 * nodes))
    if undirected:
        edges = utils.to_undirected(utils.remove_self_loops(edges)[0])
    else:
        edges = torch.cat([edges, edges[:, :3], torch.tensor([[2, 5, 5], [2, 5, 5]])], dim=1)
    part = torch.arange(nodes) % 5
    data = Data(x=torch.randn(nodes, FEATURES), edge_index=edges, y=torch.arange(nodes) % CLASSES)
    data.update(dict(train_mask=part < 3, val_mask=part == 3, test_mask=part == 4))
    return data.update({name: make(edges.size(1)) for name, make in more.items()})


def weighted(**options):
    return graph(edge_weight=lambda e: torch.rand(e) + 0.1, **options)


def attributed(**options):
    return graph(edge_attr=lambda e: torch.randn(e, 3), **options)


def net(forward, **parts):
    """Returns a module with the given forward, whose first parameter is the module."""
    model = type("Net", (nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(model, name, nn.ModuleList(part) if isinstance(part, list) else part)
    return model


def run(model, data):
    names = list(inspect.signature(model.forward).parameters)
    if names == ["data"]:
        return model(data.clone())
    return model(**{name: data[name] for name in names if name in data})


def build(name):
    """Returns a model in eval mode, trained for a few steps, and its graph."""
    torch.manual_seed(0)
    model, data = MODELS[name]()
    run(model, data)  # for lazy layers
    optimiser = torch.optim.Adam([w for w in model.parameters() if not nn.parameter.is_lazy(w)], lr=0.02)
    for _ in range(10):
        optimiser.zero_grad()
        output = run(model, data)
        loss = F.binary_cross_entropy if output.dim() == 1 else F.cross_entropy
        loss(output, data.y.flatten()).backward()
        optimiser.step()
    return model.eval(), data


def works(make):
    MODELS[make.__name__] = make


def refused(*phrases):
    return lambda make: REFUSED.update({make.__name__: (make, phrases)})


def two(conv1, conv2, act=F.relu):
    def forward(self, x, edge_index):
        return self.conv2(F.dropout(self.act(self.conv1(x, edge_index)), 0.5, self.training), edge_index)

    return net(forward, conv1=conv1, conv2=conv2, act=act)


def pair(layer, act=F.relu, **options):
    return two(layer(FEATURES, WIDTH, **options), layer(WIDTH, CLASSES, **options), act)


def with_weights(conv1, conv2):
    def forward(self, x, edge_index, edge_weight=None):
        h = self.conv1(x, edge_index, edge_weight).relu()
        return F.log_softmax(self.conv2(h, edge_index, edge_weight), dim=1)

    return net(forward, conv1=conv1, conv2=conv2)


def with_attributes(conv1, conv2):
    def forward(self, data):
        h = F.elu(self.conv1(data.x, data.edge_index, data.edge_attr))
        return self.head(self.conv2(h, data.edge_index, data.edge_attr))

    return net(forward, conv1=conv1, conv2=conv2, head=nn.Linear(WIDTH, CLASSES))


def between(function, width=WIDTH, **parts):
    """Returns two convolutions with function(self, h) between them."""

    def forward(self, x, edge_index):
        return self.conv2(function(self, self.conv1(x, edge_index)), edge_index)

    return net(forward, conv1=G.GCNConv(FEATURES, WIDTH), conv2=G.SAGEConv(width, CLASSES), **parts)


def mlp(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))


# The built-in layers and their options.

MODELS |= {
    "gcn": lambda: (pair(G.GCNConv, torch.tanh), graph(undirected=True)),
    "gcn_cached": lambda: (pair(G.GCNConv, nn.PReLU(), cached=True, bias=False), graph()),
    "gcn_bare": lambda: (pair(G.GCNConv, nn.LeakyReLU(0.3), normalize=False), graph()),
    "gcn_no_loops": lambda: (pair(G.GCNConv, nn.ReLU(inplace=True), add_self_loops=False), graph()),
    "gcn_improved": lambda: (
        with_weights(G.GCNConv(FEATURES, WIDTH, improved=True), G.GraphConv(WIDTH, CLASSES, aggr="mean")),
        weighted(),
    ),
    "sage_max": lambda: (pair(G.SAGEConv, F.silu, aggr="max", project=True), graph()),
    "sage_unit": lambda: (pair(G.SAGEConv, F.selu, aggr="sum", normalize=True, root_weight=False), graph()),
    "gat_lazy": lambda: (
        two(G.GATConv((-1, -1), 3, heads=4), G.GATConv(-1, CLASSES, heads=2, concat=False, residual=True)),
        graph(),
    ),
    "gat_attributes": lambda: (
        with_attributes(
            G.GATConv(FEATURES, 4, heads=3, edge_dim=3, fill_value=0.5, negative_slope=0.1),
            G.GATv2Conv(WIDTH, WIDTH, edge_dim=3, share_weights=True),
        ),
        attributed(),
    ),
    "transformer": lambda: (
        with_attributes(
            G.TransformerConv(FEATURES, 6, heads=2, edge_dim=3, beta=True),
            G.TransformerConv(WIDTH, WIDTH, heads=2, concat=False, edge_dim=3, root_weight=False),
        ),
        attributed(),
    ),
    "cheb": lambda: (with_weights(G.ChebConv(FEATURES, WIDTH, 3), G.ChebConv(WIDTH, CLASSES, 2, "rw")), weighted()),
    "sgc": lambda: (G.SGConv(FEATURES, CLASSES, K=2, cached=True), graph()),
    "gin": lambda: (two(G.GINConv(mlp(FEATURES, WIDTH), train_eps=True), G.GINConv(mlp(WIDTH, CLASSES))), graph()),
    "gine": lambda: (
        with_attributes(G.GINEConv(mlp(FEATURES, WIDTH), edge_dim=3), G.GINEConv(mlp(WIDTH, WIDTH), edge_dim=3)),
        attributed(),
    ),
}

# PyG's other layers, which unroll.

MODELS |= {
    "tag": lambda: (with_weights(G.TAGConv(FEATURES, WIDTH, K=2), G.TAGConv(WIDTH, CLASSES, K=1)), weighted()),
    "ssgc": lambda: (G.SSGConv(FEATURES, CLASSES, alpha=0.1, K=3), graph()),
    "sage_several": lambda: (pair(G.SAGEConv, aggr=["mean", "min"]), graph()),
    "arma": lambda: (pair(G.ARMAConv, F.elu, num_stacks=2, num_layers=2), graph()),
    "gated": lambda: (two(G.GatedGraphConv(WIDTH, 2), G.GCNConv(WIDTH, CLASSES)), graph()),
    "nn_conv": lambda: (
        with_attributes(G.NNConv(FEATURES, WIDTH, nn.Linear(3, FEATURES * WIDTH)), G.GENConv(WIDTH, WIDTH, edge_dim=3)),
        attributed(),
    ),
    "pna": lambda: (
        two(
            G.PNAConv(FEATURES, WIDTH, ["mean", "std"], ["identity", "attenuation"], torch.arange(5), towers=2),
            G.GCNConv(WIDTH, CLASSES),
        ),
        graph(),
    ),
    "res_gated": lambda: (pair(G.ResGatedGraphConv), graph()),
    "le": lambda: (with_weights(G.LEConv(FEATURES, WIDTH), G.LEConv(WIDTH, CLASSES)), weighted()),
    "film": lambda: (pair(G.FiLMConv), graph()),
    "edge_conv": lambda: (two(G.EdgeConv(mlp(2 * FEATURES, WIDTH)), G.EdgeConv(mlp(2 * WIDTH, CLASSES))), graph()),
    "mix_hop": lambda: (two(G.MixHopConv(FEATURES, 4), G.GCNConv(WIDTH, CLASSES)), graph()),
    "agnn": lambda: (two(G.AGNNConv(), G.GCNConv(FEATURES, CLASSES)), graph()),
    "feast": lambda: (pair(G.FeaStConv, heads=2), graph()),
    "cg": lambda: (with_attributes(G.CGConv(FEATURES, 3), G.GeneralConv(FEATURES, WIDTH, 3)), attributed()),
}

# PyG's ready-made models.

MODELS |= {
    "basic_sage": lambda: (G.GraphSAGE(FEATURES, WIDTH, 3, CLASSES, norm="batch_norm", jk="cat", dropout=0.2), graph()),
    "basic_gat": lambda: (G.GAT(FEATURES, WIDTH, 2, CLASSES, heads=2, v2=True, jk="max", act="elu"), graph()),
    "basic_gcn": lambda: (
        G.GCN(FEATURES, WIDTH, 2, CLASSES, norm="layer_norm", norm_kwargs={"mode": "node"}, act="gelu"),
        weighted(),
    ),
    "basic_gin": lambda: (G.GIN(FEATURES, WIDTH, 2, CLASSES, act_first=True), graph()),
    "mlp": lambda: (G.MLP([FEATURES, WIDTH, CLASSES]), graph()),
}


@works
def sequential():
    return G.Sequential(
        "x, edge_index",
        [
            (nn.Dropout(0.3), "x -> x"),
            (G.GCNConv(FEATURES, WIDTH), "x, edge_index -> x1"),
            nn.ReLU(inplace=True),
            (G.GATConv(WIDTH, WIDTH), "x1, edge_index -> x2"),
            (lambda x1, x2: [x1, x2], "x1, x2 -> xs"),
            (G.JumpingKnowledge("cat"), "xs -> x"),
            nn.Linear(2 * WIDTH, CLASSES),
            nn.Softmax(dim=1),
        ],
    ), graph()


@works
def appnp():
    def forward(self, x, edge_index):
        return self.spread(self.mlp(x), edge_index)

    return net(forward, mlp=G.MLP([FEATURES, WIDTH, CLASSES]), spread=G.APPNP(4, 0.1)), graph()


@works
def gcn2():
    def forward(self, x, edge_index):
        x = x_0 = self.first(x).relu()
        for conv in self.convs:
            x = conv(x, x_0, edge_index).relu()
        return self.last(x).log_softmax(dim=-1)

    convs = [G.GCN2Conv(WIDTH, 0.1, 0.5, layer + 1, shared_weights=layer == 0) for layer in range(2)]
    return net(forward, first=nn.Linear(FEATURES, WIDTH), convs=convs, last=nn.Linear(WIDTH, CLASSES)), graph()


@works
def deep_gcn():
    def forward(self, x, edge_index, edge_attr):
        x, edge_attr = self.nodes(x), self.edges(edge_attr)
        for layer in self.layers:
            x = layer(x, edge_index, edge_attr)
        return self.head(x)

    def layer():
        conv = G.GENConv(WIDTH, WIDTH, learn_t=True, norm="layer")
        return G.DeepGCNLayer(conv, nn.LayerNorm(WIDTH), nn.ReLU(inplace=True), block="res+", dropout=0.1)

    parts = dict(nodes=nn.Linear(FEATURES, WIDTH), edges=nn.Linear(3, WIDTH), head=nn.Linear(WIDTH, CLASSES))
    return net(forward, layers=[layer(), layer()], **parts), attributed()


# Wiring.


@works
def ogb_arxiv():
    def forward(self, x, adj_t):
        for conv, norm in zip(self.convs[:-1], self.norms, strict=True):
            x = F.dropout(F.relu(norm(conv(x, adj_t))), p=0.5, training=self.training)
        return self.convs[-1](x, adj_t).log_softmax(dim=-1)

    data = graph(undirected=True)
    data.y = data.y.view(-1, 1)
    data.adj_t = utils.to_torch_csr_tensor(data.edge_index.flip(0), size=(NODES, NODES))
    convs = [G.GCNConv(FEATURES, WIDTH, cached=True), G.SAGEConv(WIDTH, WIDTH), G.SAGEConv(WIDTH, CLASSES)]
    return net(forward, convs=convs, norms=[nn.BatchNorm1d(WIDTH), G.BatchNorm(WIDTH, affine=False)]), data


@works
def residual():
    def forward(self, x, edge_index, scale=0.5, return_hidden=False):
        h = self.encode(x)
        for _ in range(2):  # one layer, used twice
            update = F.dropout(h, 0.2, self.training)
            h = h + scale * F.gelu(self.norm(self.conv(update, edge_index)), approximate="tanh")
        h += self.skip(x)
        return h if return_hidden else self.head(h.relu_())

    parts = dict(encode=nn.Linear(FEATURES, WIDTH), skip=nn.Linear(FEATURES, WIDTH, bias=False))
    parts |= dict(conv=G.SAGEConv(WIDTH, WIDTH), norm=nn.LayerNorm(WIDTH), head=G.Linear(-1, CLASSES))
    return net(forward, **parts), graph()


@works
def learned_mixture():
    def forward(self, x, edge_index):
        hops = [x @ self.matrix + self.offset]
        for _ in range(2):
            hops.append(self.spread(hops[-1], edge_index))
        shares, gate = self.shares.softmax(0), torch.sigmoid(self.gate)
        mixed = sum(share * h for share, h in zip(shares, hops, strict=True))
        return gate * mixed + (1 - gate) * torch.stack(hops).mean(dim=0) / self.temperature

    weights = dict(matrix=(FEATURES, CLASSES), offset=(CLASSES,), shares=(3,), gate=(1,))
    parts = {name: nn.Parameter(torch.randn(shape)) for name, shape in weights.items()}
    return net(forward, spread=G.LGConv(), temperature=nn.Parameter(torch.tensor(2.0)), **parts), graph()


@works
def hop_attention():
    def forward(self, x, edge_index):
        hops = [self.encode(x)]
        for _ in range(2):
            hops.append(self.spread(hops[-1], edge_index))
        stacked = torch.stack(hops, dim=1)
        return (self.score(stacked).softmax(dim=1) * stacked).sum(dim=1)

    parts = dict(encode=nn.Linear(FEATURES, CLASSES), score=nn.Linear(CLASSES, 1))
    return net(forward, spread=G.SimpleConv(aggr="mean"), **parts), graph()


@works
def columns():
    def forward(self, data):
        x = (data.x.float() - self.mean) / self.deviation
        h = torch.cat([self.conv(x[:, :5], data.edge_index), x[:, [8, 6]], x[:, 7].unsqueeze(1).abs().log1p()], 1)
        value, gate = self.wide(F.normalize(h, dim=1)).chunk(2, dim=-1)
        heads = (value * gate.sigmoid()).view(h.size(0), 3, CLASSES)
        return heads.mean(1) - heads.max(dim=1).values.clamp(min=-0.1) ** 2

    model = net(forward, conv=G.GCNConv(5, 6), wide=nn.Linear(9, 6 * CLASSES), deviation=torch.rand(FEATURES) + 1)
    model.register_buffer("mean", torch.randn(1, FEATURES))
    return model, graph()


@works
def activations():
    def function(self, h):
        parts = [F.softplus(h), F.mish(h), F.relu6(4 * h), F.hardswish(h), F.celu(h, 0.5), F.elu(h, 2.0), -h.exp()]
        parts += [F.hardtanh(h), F.softsign(h), F.logsigmoid(h), self.slopes(h), torch.where(h > 0, h, 0.2 * h)]
        return torch.cat(parts + [F.normalize(h, p=1), h / (1 + h.norm(dim=1, keepdim=True))], dim=-1)

    return between(function, 14 * WIDTH, slopes=nn.PReLU(WIDTH)), graph()


@works
def within_rows():
    def function(self, h):
        parts = [(h - h.mean(-1, keepdim=True)) / h.std(-1, keepdim=True), h - h.logsumexp(1, keepdim=True)]
        parts += [self.norm(h), F.glu(h).repeat(1, 2), torch.lerp(h, h.sign(), 0.3), F.rrelu(h)]
        mixed = torch.bmm(h.narrow(1, 2, 3).softmax(1)[:, None], h.view(-1, 4, 3).transpose(1, 2)).squeeze(1)
        return torch.cat([*parts, mixed, h[..., ::2], F.one_hot((h[:, 0] > 0).long(), 2)], dim=1)

    return between(function, 7 * WIDTH, norm=nn.RMSNorm(WIDTH)), graph()


@works
def rarer_operations():
    def function(_, h):
        a, b, c = h.view(-1, 4, 3).permute(2, 0, 1).unbind(0)
        parts = [a.sin(), b.cos(), torch.maximum(a, b), torch.min(b, c), F.hardsigmoid(c), a.clamp_max(0.2)]
        parts += [torch.full_like(a, 0.3).masked_fill(b <= 0, 1), c.square() / 3]
        columns = [
            a.var(1, keepdim=True),
            b.amin(1, True),
            torch.linalg.norm(c, dim=1)[:, None],
            2 / (1 + a[:, :1] ** 2),
        ]
        return torch.hstack(parts + [column.expand(-1, 4) for column in columns] + [a.isinf() + h.split([8, 4], 1)[1]])

    return between(function, 13 * 4), graph()


@works
def own_normalisation():
    def forward(self, x, edge_index, edge_weight):
        edges, weights = utils.add_self_loops(edge_index, edge_weight, num_nodes=len(x))
        share = weights / utils.scatter(weights, edges[0], dim_size=len(x))[edges[0]]
        h = self.spread(self.lin(x), edges, share).relu()
        return self.conv(h, utils.add_remaining_self_loops(edge_index)[0])

    parts = dict(lin=nn.Linear(FEATURES, WIDTH), spread=G.SimpleConv(), conv=G.SAGEConv(WIDTH, CLASSES))
    return net(forward, **parts), weighted(undirected=True)


@works
def one_logit():
    def forward(self, x, edge_index):
        return torch.sigmoid(self.head(self.conv(x, edge_index).relu())).squeeze(-1)

    data = graph()
    data.y = (data.y % 2).float()
    return net(forward, conv=G.SAGEConv(FEATURES, WIDTH), head=nn.Linear(WIDTH, 1)), data


@works
def double_precision():
    data = graph()
    return pair(G.GCNConv).double(), Data(x=data.x.double(), edge_index=data.edge_index, y=data.y)


@works
def attribute_as_weight():
    def forward(self, data):
        edge_index, _ = utils.dropout_edge(data.edge_index, 0.2, training=False)
        h = self.conv1(data.x, edge_index, data.edge_attr.view(-1)).relu()
        h = self.conv2(h, edge_index, data.edge_attr).relu()
        return self.conv3(h, edge_index, self.score(data.edge_attr).sigmoid().squeeze(1))

    convs = dict(conv1=G.GCNConv(FEATURES, WIDTH), conv2=G.GATConv(WIDTH, WIDTH, edge_dim=1))
    model = net(forward, conv3=G.GCNConv(WIDTH, CLASSES, normalize=False), score=nn.Linear(1, 1), **convs)
    return model, graph(edge_attr=lambda e: torch.rand(e, 1) + 0.1)


# Embeddings.


@works
def node_embedding():
    def forward(self, edge_index):
        return self.gnn(self.embedding.weight, edge_index)

    data = graph()
    del data.x
    data.num_nodes = NODES
    return net(forward, embedding=nn.Embedding(NODES, FEATURES), gnn=pair(G.SAGEConv)), data


@works
def embedding_beside_features():
    def forward(self, data):
        learned = self.embedding(torch.arange(data.num_nodes, device=data.x.device))
        return self.gnn(torch.cat([data.x[:, :3], learned, data.pos], dim=1), data.edge_index)

    data = graph(pos=lambda _: torch.randn(NODES, 2))
    return net(forward, embedding=nn.Embedding(NODES, 4), gnn=pair(G.GCNConv)), data


@works
def categories():
    def forward(self, x, edge_index, edge_attr):
        h = sum(embedding(x[:, i]) for i, embedding in enumerate(self.atoms))
        return self.conv(h, edge_index, self.bonds(edge_attr))

    data = graph(edge_attr=lambda e: torch.randint(3, (e,)))
    data.x = torch.randint(5, (NODES, 2))
    atoms = [nn.Embedding(5, WIDTH), nn.Embedding(7, WIDTH, padding_idx=0)]
    return net(forward, atoms=atoms, bonds=nn.Embedding(3, WIDTH), conv=G.GINEConv(mlp(WIDTH, CLASSES))), data


# Layers of the user's own.


class GCNConv(G.MessagePassing):
    """A namesake of PyG's layer, which normalises by the source's degree and has a root vector."""

    def __init__(self, inputs, width):
        super().__init__(aggr="add")
        self.linear, self.root, self.edges = nn.Linear(inputs, width), nn.Embedding(1, width), nn.Linear(3, width)

    def forward(self, x, edge_index, edge_attr):
        x = self.linear(x)
        row, col = edge_index
        degree = utils.degree(row, x.size(0), dtype=x.dtype) + 1
        scale = degree.pow(-0.5)
        scale[scale == float("inf")] = 0
        sums = self.propagate(edge_index, x=x, edge_attr=self.edges(edge_attr), norm=scale[row] * scale[col])
        return sums + F.relu(x + self.root.weight) * 1.0 / degree.view(-1, 1)

    def message(self, x_j, edge_attr, norm):
        return norm.view(-1, 1) * F.relu(x_j + edge_attr)


class Normalised(G.MessagePassing):
    def __init__(self, inputs, width, loops=True, aggr="add"):
        super().__init__(aggr=aggr)
        self.lin, self.loops = nn.Linear(inputs, width), loops

    def forward(self, x, edge_index):
        if self.loops:
            edge_index, _ = utils.add_self_loops(edge_index, num_nodes=x.size(0))
        scale = utils.degree(edge_index[1], x.size(0), dtype=x.dtype).pow(-0.5)
        scale.masked_fill_(scale == float("inf"), 0)
        return self.propagate(edge_index, x=self.lin(x), norm=scale[edge_index[0]] * scale[edge_index[1]])

    def message(self, x_j, norm):
        return norm.view(-1, 1) * x_j


class Squashing(G.GCNConv):
    def message(self, x_j, edge_weight):
        return edge_weight.view(-1, 1) * x_j.tanh()


class Attending(G.MessagePassing):
    def __init__(self, inputs, width, heads=2):
        super().__init__(aggr="add", node_dim=0)
        self.lin, self.heads = nn.Linear(inputs, width), heads
        self.att = nn.Parameter(torch.randn(1, heads, 2 * width // heads))

    def forward(self, x, edge_index):
        edge_index, _ = utils.add_self_loops(utils.remove_self_loops(edge_index)[0], num_nodes=x.size(0))
        return self.propagate(edge_index, x=self.lin(x).view(len(x), self.heads, -1))

    def message(self, x_i, x_j, index, ptr, size_i):
        score = F.leaky_relu((torch.cat([x_i, x_j], dim=-1) * self.att).sum(dim=-1), 0.2)
        return x_j * F.dropout(utils.softmax(score, index, ptr, size_i), 0.5, self.training).unsqueeze(-1)

    def update(self, inputs):
        return inputs.flatten(1)


@works
def plain_torch():
    def forward(self, x, edge_index):
        source, target = edge_index
        h = self.lin(x)
        count = torch.zeros(len(x)).scatter_add_(0, target, torch.ones_like(target, dtype=x.dtype))
        return h + torch.zeros_like(h).index_add_(0, target, h[source]) / count.clamp(min=1)[:, None]

    return net(forward, lin=nn.Linear(FEATURES, CLASSES)), graph()


MODELS |= {
    "own_gcn": lambda: (with_attributes(GCNConv(FEATURES, WIDTH), GCNConv(WIDTH, WIDTH)), attributed()),
    "own_with_loops": lambda: (pair(Normalised), graph(undirected=True)),
    "own_with_both_loops": lambda: (two(Normalised(FEATURES, WIDTH), Normalised(WIDTH, CLASSES, aggr="mean")), graph()),
    "own_subclass": lambda: (two(G.GCNConv(FEATURES, WIDTH), Squashing(WIDTH, CLASSES)), graph()),
    "own_without_loops": lambda: (pair(Normalised, loops=False), graph()),
    "own_attention": lambda: (pair(Attending), graph()),
}

# Refusals. Each gives the phrases of its error.


@refused("models.py:", "item takes a tensor's values into Python")
def reads_a_value():
    return between(lambda _, h: h / h.max().item()), graph()


@refused("models.py:", "to_undirected takes", "before the export")
def edits_the_graph():
    return net(lambda self, x, edge_index: self.gnn(x, utils.to_undirected(edge_index)), gnn=pair(G.GCNConv)), graph()


@refused("models.py:", "bool takes")
def branches_on_a_value():
    return between(lambda _, h: h if h.sum() > 0 else -h), graph()


@refused("models.py:", "something else here on a graph of another size")
def branches_on_the_size():
    return between(lambda _, h: h.relu() if len(h) > 20 else h.tanh()), graph()


@refused("models.py:", "the number of nodes")
def divides_by_the_size():
    return between(lambda _, h: h / h.size(0)), graph()


@refused("models.py:", "fails on a random graph")
def holds_the_size():
    return between(lambda _, h: h.view(NODES, WIDTH)), graph()


@refused("models.py:", "mean", "mixes the rows")
def mixes_nodes():
    return between(lambda _, h: h - h.mean(dim=0)), graph()


@refused("models.py:", "norm (GraphNorm)", "mixes the rows")
def graph_norm():
    return between(lambda self, h: self.norm(h), norm=G.GraphNorm(WIDTH)), graph()


@refused("models.py:", "norm (LayerNorm)", "mixes the rows")
def layer_norm_of_the_graph():
    return between(lambda self, h: self.norm(h), norm=G.LayerNorm(WIDTH)), graph()


@refused("models.py:", "batch_norm", "track_running_stats")
def batch_statistics():
    return between(lambda self, h: self.norm(h), norm=nn.BatchNorm1d(WIDTH, track_running_stats=False)), graph()


@refused("models.py:", "training=self.training")
def dropout_left_on():
    return between(lambda _, h: F.dropout(h, 0.5)), graph()


@refused("models.py:", "cumsum", "not supported")
def unknown_operation():
    return between(lambda _, h: h.cumsum(dim=1)), graph()


@refused("models.py:", "view")
def writes_through_a_view():
    def function(_, h):
        h[:, :3].mul_(2)
        return h

    return between(function), graph()


@refused("models.py:", "in conv1", "MedianAggregation")
def median():
    return pair(G.SAGEConv, aggr="median"), graph()


@refused("models.py:", "GCNConv", "flow")
def reversed_flow():
    return pair(G.GCNConv, flow="target_to_source"), graph()


@refused("models.py:", "GCNConv", "computed")
def normalises_computed_weights():
    def forward(self, x, edge_index, edge_weight):
        return self.conv(x, edge_index, edge_weight.sigmoid())

    return net(forward, conv=G.GCNConv(FEATURES, CLASSES)), weighted()


@refused("models.py:", "self-loops")
def adds_loops_to_loops():
    def forward(self, x, edge_index):
        return self.conv(x, utils.add_self_loops(edge_index)[0])

    return net(forward, conv=G.SAGEConv(FEATURES, CLASSES)), graph()


@refused("models.py:", "holds a copy of the graph's edge_index")
def holds_the_graph():
    data = graph()
    return net(lambda self, x: self.conv(x, data.edge_index), conv=G.GCNConv(FEATURES, CLASSES)), data


@refused("holds a copy of the graph's x")
def holds_the_features():
    data = graph(n_id=lambda _: torch.arange(NODES))
    parts = dict(table=nn.Embedding.from_pretrained(data.x), gnn=pair(G.GCNConv))
    return net(lambda self, n_id, edge_index: self.gnn(self.table(n_id), edge_index), **parts), data


@refused("models.py:", "holds a copy of the graph's x")
def folds_the_features():
    data = graph()
    return net(lambda self, x, edge_index: self.gnn(x - data.x.mean(0), edge_index), gnn=pair(G.GCNConv)), data


@refused("tuple", "output=0")
def returns_a_pair():
    return net(lambda self, x, edge_index: (self.gnn(x, edge_index), x), gnn=pair(G.GCNConv)), graph()


@refused("edge_type", "no attribute")
def lacks_an_argument():
    return net(lambda self, x, edge_index, edge_type: x), graph()


@refused("models.py:", "global_mean_pool", "graph-level")
def pools():
    def forward(self, x, edge_index, batch):
        return G.global_mean_pool(self.gnn(x, edge_index), batch)

    return net(forward, gnn=pair(G.GCNConv)), Batch.from_data_list([graph(8), graph(9)])


@refused("edge_label_index", "link prediction")
def predicts_links():
    def forward(self, x, edge_index, edge_label_index):
        z = self.gnn(x, edge_index)
        return (z[edge_label_index[0]] * z[edge_label_index[1]]).sum(dim=-1)

    return net(forward, gnn=pair(G.GCNConv)), graph(edge_label_index=lambda _: torch.randint(NODES, (2, NODES)))


@refused("regression")
def regression():
    return two(G.GCNConv(FEATURES, WIDTH), G.GCNConv(WIDTH, 1)), graph(y=lambda _: torch.randn(NODES))


@refused("multi-label")
def several_labels():
    return pair(G.GCNConv), graph(y=lambda _: torch.randint(2, (NODES, CLASSES)))


@refused("heterogeneous")
def heterogeneous():
    return pair(G.SAGEConv), HeteroData(paper={"x": torch.randn(3, FEATURES)})
