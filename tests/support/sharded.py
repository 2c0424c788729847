"""Runs a module with the network sharded by FSDP 2, which Accelerate itself does only on GPUs."""

import runpy
import sys

from accelerate import Accelerator
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard


def prepare(self, model, optimizer):
    mesh = init_device_mesh("cpu", (self.num_processes,))
    names = {parameter: name for name, parameter in model.named_parameters()}
    for module in [m for m in model.modules() if type(m).__name__ in model._no_split_modules]:
        fully_shard(module, mesh=mesh)
    fully_shard(model, mesh=mesh)
    for group in optimizer.param_groups:
        group["params"] = [model.get_parameter(names[parameter]) for parameter in group["params"]]
    return model, optimizer


Accelerator.prepare = prepare
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__")
