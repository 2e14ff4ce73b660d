"""Writes tests/testdata/demo by training a small network to tell noisy shapes apart. Needs torch and pillow.

python tests/writers/demo.py tests/testdata/demo
"""

import copy
import json
import socket
import sys
from pathlib import Path

import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

SIZE, STEPS, BATCH = 20, 600, 32
SHAPES = ["disc", "ring", "square", "frame", "cross", "diamond"]


def draw(count):
    labels = torch.randint(len(SHAPES), (count,))
    axis = torch.linspace(-1, 1, SIZE)
    centre, radius = torch.rand(2, count, 1, 1) * 0.6 - 0.3, 0.4 + 0.3 * torch.rand(count, 1, 1)
    x, y = ((axis - centre[0]) / radius).abs(), ((axis[:, None] - centre[1]) / radius).abs()
    disc, box = x.hypot(y), x.maximum(y)
    masks = [disc < 1, (disc < 1) & (disc > 0.6), box < 1, (box < 1) & (box > 0.6)]
    masks += [(box < 1) & (x.minimum(y) < 0.3), x + y < 1]
    images = torch.stack(masks)[labels, torch.arange(count)].float()
    return (images + 0.45 * torch.randn_like(images))[:, None], labels


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Linear(16 * (SIZE // 4) ** 2, 16), nn.GELU()),
        )
        self.head = nn.Linear(16, len(SHAPES))

    def forward(self, images):
        return self.head(self.features(images))


def train(writer, model, rate, steps, held_out, *, detailed):
    optimizer = torch.optim.SGD(model.parameters(), rate, momentum=0.9)
    checkpoint = None
    for step in steps:
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 40, 1.02 - step / STEPS)
        images, labels = draw(BATCH)
        loss = nn.functional.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimizer.step()
        writer.add_scalar("train/loss", loss, step)
        if step % 5 == 0:
            writer.add_scalar("train/gradient_norm", norm, step)
            writer.add_scalar("train/learning_rate", optimizer.param_groups[0]["lr"], step)
        if step % 20 == 0 or step == STEPS - 1:
            evaluate(writer, model, step, held_out, detailed=detailed)
        if step == STEPS // 3:
            checkpoint = copy.deepcopy(model)
    return checkpoint


@torch.no_grad()
def evaluate(writer, model, step, held_out, *, detailed):
    images, labels = held_out
    logits = model(images)
    writer.add_scalar("validation/loss", nn.functional.cross_entropy(logits, labels), step)
    writer.add_scalar("validation/accuracy", (logits.argmax(1) == labels).float().mean(), step)
    writer.add_scalar("weights/norm", nn.utils.parameters_to_vector(model.parameters()).norm(), step)
    if detailed:
        writer.add_histogram("weights/hidden", model.features[7].weight, step, bins="sqrt", max_bins=40)
    if detailed and step % 100 == 0:
        maps = model.features[:2](images[:1]).transpose(0, 1)
        writer.add_images("weights/first_layer_response", maps / maps.max(), step)


def main(root):
    socket.gethostname = lambda: "node01"  # it becomes part of each file's name
    torch.manual_seed(0)
    held_out = draw(400)
    for rate in (0.01, 0.03, 0.1):
        for seed in range(3):
            folder = root / f"lr={rate}" / f"seed={seed}"
            torch.manual_seed(seed + 1)
            model, steps = Net(), range(STEPS)
            if (rate, seed) == (0.03, 1):  # stopped part-way, and resumed from its checkpoint
                with SummaryWriter(folder) as writer:
                    model = train(writer, model, rate, range(STEPS // 2), held_out, detailed=False)
                steps = range(STEPS // 3 + 1, STEPS)
            with SummaryWriter(folder) as writer:
                train(writer, model, rate, steps, held_out, detailed=seed == 0)
                if (rate, seed) == (0.1, 0):
                    writer.add_graph(model, held_out[0][:1])
                    names = [SHAPES[label] for label in held_out[1]]
                    writer.add_embedding(model.features(held_out[0]).detach(), names, global_step=STEPS, tag="shapes")
            config = {"lr": rate, "seed": seed, "batch_size": BATCH, "optimizer": "sgd"}
            (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
