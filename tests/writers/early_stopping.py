"""Writes internal/runs/testdata/early-stopping, with Lightning 2.6: python early_stopping.py DIR."""

import contextlib
import sys
import time

import lightning
import torch
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger


class Model(lightning.LightningModule):
    def __init__(self, seed, best, crash, max_epochs=12):
        super().__init__()
        self.save_hyperparameters("seed", "max_epochs")
        self.best, self.crash, self.layer = best, crash, torch.nn.Linear(1, 1)

    def training_step(self, batch, _):
        if self.current_epoch == self.crash:
            raise RuntimeError
        loss = self.layer(batch).pow(2).mean()
        self.log("train_loss", loss)
        return loss

    def validation_step(self, *_):
        self.log("val_loss", 1 + abs(self.current_epoch - self.best) / 10)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.01)


def train(name, callbacks, seed=0, best=2, crash=None, logger=TensorBoardLogger, **options):
    lightning.seed_everything(seed)
    data = torch.utils.data.DataLoader(torch.ones(4, 1))
    trainer = lightning.Trainer(
        max_epochs=12, callbacks=callbacks, logger=logger(sys.argv[1], name), log_every_n_steps=2, **options
    )
    with contextlib.suppress(RuntimeError):
        trainer.fit(Model(seed, best, crash), data, data)


# Logs that are dated in the past never read as running.
now, ahead = time.time, time.time() - 1.7e9
time.time = lambda: now() - ahead

train("latest", [EarlyStopping("val_loss")])
train("table", [EarlyStopping("val_loss")], logger=CSVLogger)
train("min-epochs", [EarlyStopping("val_loss")], crash=7, min_epochs=10)
for seed, best in (0, 2), (1, 20):
    train("best", [EarlyStopping("val_loss"), ModelCheckpoint(monitor="val_loss", save_last=True)], seed, best)
    train("crashed", [], seed, best, crash=None if seed else 5)
