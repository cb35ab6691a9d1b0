# In this folder: skipbench run. `demo` takes seconds, `small` minutes, and `long` needs a GPU.
scale: small
studies: [degradation:STUDY]

experiments:
  degradation:
    defaults: {dataset: cifar10, learning_rate: 0.1}
    configs:
      plain20: {depth: 20, shortcuts: false}
      plain56: {depth: 56, shortcuts: false}
      residual20: {depth: 20}
      residual56: {depth: 56}

scales:
  demo:
    degradation: {seeds: 1, epochs: 1, batch_size: 16, width_scale: 0.25, train_images: 64, test_images: 32}
  small:
    degradation:
      {seeds: 3, epochs: 4, batch_size: 64, width_scale: 0.5, train_images: 3000, test_images: 1000, schedule: linear}
  long:
    degradation: {seeds: 5, epochs: 164, batch_size: 128, decay_at: [0.5, 0.75]}
