"""The slides' numbers."""

FEATURES = {"vgg": 4096, "resnet": 2048}
# By encoder and layers: parameters in millions, cut at three decimals, and accuracy on val2014.
DEPTH_TABLE = {
    ("vgg", 1): (46.052, 22.83),
    ("vgg", 3): (113.177, 44.7),
    ("vgg", 5): (180.302, 47.4),
    ("vgg", 10): (348.115, 55.7),
    ("resnet", 1): (14.638, 22.1),
    ("resnet", 3): (31.423, 45.85),
    ("resnet", 5): (48.208, 49.21),
    ("resnet", 10): (90.172, 57.1),
}
BY_CONFIG = {f"{encoder}_{layers}": values for (encoder, layers), values in DEPTH_TABLE.items()}
# On test-standard, trained on train and val.
CHALLENGE = {
    "open-ended": {"yes/no": 82.11, "number": 37.73, "other": 51.91, "all": 62.88},
    "multiple choice": {"yes/no": 81.95, "number": 38.56, "other": 56.4, "all": 65.07},
}
