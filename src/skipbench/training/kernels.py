"""Which of torch's equivalent implementations an optimiser uses. Editing it retrains nothing."""

import torch


def optimizer_options(name: str, device: torch.device) -> dict[str, bool]:
    off_host = device.type != "cpu"
    return {
        "sgd": {"fused": True},
        "adam": {"fused": True, "capturable": off_host},
        "adamw": {"fused": True, "capturable": off_host},
        "rmsprop": {"foreach": off_host, "capturable": off_host},
    }[name]
