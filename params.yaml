# Which budget to run at: demo (generated data, minutes), small (real data, hours),
# medium (all of CIFAR-10, minutes on a large GPU), ready_made (VQA without its images), paper (GPU days).
scale: demo

# What is compared. A configuration is one line, and overrides `defaults` and `scales`.
# A setting lives in `defaults` or in `scales`, never both. docs/settings.md lists them all.
experiments:

  # Trophic incoherence: skips in a 20-layer perceptron, on EMNIST.

  trophic_connectivity:
    defaults: {hidden_layers: 18, width: 50, period: 3, batch_size: 64, rewire_share: 0.1, backward: author}
    configs:
      plain: {connectivity: plain}
      resnetx: {connectivity: resnetx}
      maxdist1: {connectivity: maxdist1}
      maxdist2: {connectivity: maxdist2}
      all_to_all: {connectivity: all_to_all}

  trophic_start:
    defaults: {connectivity: maxdist2, hidden_layers: 18, width: 50, period: 3, batch_size: 64, backward: author}
    configs:
      coherent_start: {start: coherent}
      identity_start: {start: identity}
      identity_fixed: {start: identity, rewire: never}
      erdos_renyi: {start: erdos_renyi}

  # The poster's runs with true gradients, which its code does not compute.
  trophic_exact:
    defaults: {hidden_layers: 18, width: 50, period: 3, batch_size: 64, backward: exact}
    configs:
      plain: {connectivity: plain}
      resnetx: {connectivity: resnetx}
      maxdist1: {connectivity: maxdist1}
      maxdist2: {connectivity: maxdist2}
      all_to_all: {connectivity: all_to_all}
      identity_start: {connectivity: maxdist2, start: identity}
      identity_fixed: {connectivity: maxdist2, start: identity, rewire: never}
      erdos_renyi: {connectivity: maxdist2, start: erdos_renyi}

  # The control of "all-to-all is harder to search": both move equally many weights.
  trophic_rewiring:
    defaults: {hidden_layers: 18, width: 50, period: 3, batch_size: 64, rewire: active, backward: author}
    configs:
      maxdist2_active: {connectivity: maxdist2}
      all_to_all_active: {connectivity: all_to_all}

  # Questions past the poster, with true gradients.
  trophic_controls:
    defaults: {hidden_layers: 18, width: 50, period: 3, batch_size: 64}
    configs:
      # The same runs as in trophic_exact, which train once.
      plain: {connectivity: plain}
      resnetx: {connectivity: resnetx}
      maxdist1: {connectivity: maxdist1}
      maxdist2: {connectivity: maxdist2}
      all_to_all: {connectivity: all_to_all}
      # Move a share of the active weights, not of the candidates; or have every weight, and move none.
      maxdist2_active: {connectivity: maxdist2, rewire: active}
      all_to_all_active: {connectivity: all_to_all, rewire: active}
      maxdist2_dense: {connectivity: maxdist2, start: dense}
      all_to_all_dense: {connectivity: all_to_all, start: dense}
      # Depth.
      plain_3: {connectivity: plain, hidden_layers: 3}
      plain_8: {connectivity: plain, hidden_layers: 8}
      plain_40: {connectivity: plain, hidden_layers: 40}
      maxdist2_3: {connectivity: maxdist2, hidden_layers: 3}
      maxdist2_8: {connectivity: maxdist2, hidden_layers: 8}
      maxdist2_40: {connectivity: maxdist2, hidden_layers: 40}
      # The author's shallow network, and one with as many weights as the deep ones.
      shallow_100: {connectivity: plain, hidden_layers: 3, width: 100}
      shallow_115: {connectivity: plain, hidden_layers: 3, width: 115}

  # Multi-path networks: parallel paths joined by gates. `wide2` has the size of two paths.

  multipath_cnn:
    defaults: {dataset: cifar10, learning_rate: 0.1, weight_decay: 0.0001, decay_at: [0.4286, 0.7143]}
    configs:
      basecnn: {network: basecnn}
      widecnn: {network: basecnn, width: 2}
      deepcnn: {network: deepcnn}
      basecnn_2: {network: basecnn, paths: 2}
      basecnn_3: {network: basecnn, paths: 3}
      basecnn_4: {network: basecnn, paths: 4}
      basecnn_se: {network: basecnn, squeeze_excitation: true}
      basecnn_wide2_se: {network: basecnn, width: 1.5, squeeze_excitation: true}
      basecnn_2_stitch: {network: basecnn, paths: 2, connection: cross_stitch, expander: split}
      basecnn_ensemble: {network: basecnn, paths: 3, connection: ensemble}

  multipath_cifar10:
    defaults: {dataset: cifar10, weight_decay: 0.0001, decay_at: [0.4286, 0.7143]}
    configs:
      resnet20: {network: resnet20}
      resnet32: {network: resnet32}
      resnet56: {network: resnet56}
      resnet110: {network: resnet110, warmup_steps: 400}
      resnet20_2: {network: resnet20, paths: 2}
      resnet20_3: {network: resnet20, paths: 3}
      resnet20_4: {network: resnet20, paths: 4}
      resnet32_2: {network: resnet32, paths: 2}
      resnet32_3: {network: resnet32, paths: 3}
      resnet32_4: {network: resnet32, paths: 4}
      resnet20_wide2: {network: resnet20, width: 1.4375}
      resnet20_wide4: {network: resnet20, width: 2}
      resnet20_wide2_se: {network: resnet20, width: 1.4375, squeeze_excitation: true}
      resnet20_2_stitch: {network: resnet20, paths: 2, connection: cross_stitch, expander: split}
      resnet20_2_uniform: {network: resnet20, paths: 2, connection: uniform}
      resnet20_2_unconnected: {network: resnet20, paths: 2, connection: none, expander: split}

  # Each family's learning rate, chosen on held-out training images with a seed that no verdict uses.
  # Give the best to the family's networks under `configs` in the scale. If it is at an edge, widen the grid.
  multipath_rates:
    defaults: {dataset: cifar10, weight_decay: 0.0001, decay_at: [0.4286, 0.7143], first_seed: 1000}
    grid: {learning_rate: [0.025, 0.05, 0.1, 0.2, 0.4]}
    configs:
      resnet20: {network: resnet20}
      resnet56: {network: resnet56}
      resnet20_2: {network: resnet20, paths: 2}
      resnet20_3: {network: resnet20, paths: 3}
      resnet20_4: {network: resnet20, paths: 4}
      resnet20_wide2: {network: resnet20, width: 1.4375}
      resnet20_wide2_se: {network: resnet20, width: 1.4375, squeeze_excitation: true}
      resnet20_2_stitch: {network: resnet20, paths: 2, connection: cross_stitch, expander: split}
      basecnn: {network: basecnn}
      widecnn: {network: basecnn, width: 2}
      basecnn_2: {network: basecnn, paths: 2}
      basecnn_3: {network: basecnn, paths: 3}
      basecnn_4: {network: basecnn, paths: 4}
      basecnn_wide2_se: {network: basecnn, width: 1.5, squeeze_excitation: true}
      basecnn_2_stitch: {network: basecnn, paths: 2, connection: cross_stitch, expander: split}
      basecnn_ensemble: {network: basecnn, paths: 3, connection: ensemble}

  # The full recipe's steps and its one rate for all, cut to a short run, which is unfair to some networks.
  # A claim uses these runs for a comparison of which multipath_cifar10 has only some sides.
  multipath_shared_rate:
    defaults: {dataset: cifar10, learning_rate: 0.1, weight_decay: 0.0001, decay_at: [0.4286, 0.7143]}
    configs:
      resnet20: {network: resnet20}
      resnet56: {network: resnet56}
      resnet20_2: {network: resnet20, paths: 2}
      resnet20_3: {network: resnet20, paths: 3}
      resnet20_wide2: {network: resnet20, width: 1.4375}
      resnet20_wide2_se: {network: resnet20, width: 1.4375, squeeze_excitation: true}
      resnet20_2_stitch: {network: resnet20, paths: 2, connection: cross_stitch, expander: copy}
      resnet20_2_unconnected: {network: resnet20, paths: 2, connection: none, expander: copy}

  # Whether bfloat16 departs from the recipe. It does not if the paired gap's interval holds zero,
  # and the gap is smaller than the spread between seeds.
  multipath_precision:
    defaults: {dataset: cifar10, network: resnet20}
    grid: {precision: [float32, bfloat16]}

  multipath_cifar100:
    defaults: {dataset: cifar100, learning_rate: 0.1, weight_decay: 0.0001, decay_at: [0.4286, 0.7143]}
    configs:
      resnet20: {network: resnet20}
      resnet32: {network: resnet32}
      resnet56: {network: resnet56}
      resnet110: {network: resnet110, warmup_steps: 400}
      resnet20_2: {network: resnet20, paths: 2}
      resnet20_3: {network: resnet20, paths: 3}
      resnet20_4: {network: resnet20, paths: 4}
      resnet32_2: {network: resnet32, paths: 2}
      resnet32_3: {network: resnet32, paths: 3}
      resnet32_4: {network: resnet32, paths: 4}
      resnet20_wide2: {network: resnet20, width: 1.4375}
      resnet20_wide4: {network: resnet20, width: 2}
      resnet20_wide2_se: {network: resnet20, width: 1.4375, squeeze_excitation: true}
      resnet20_2_stitch: {network: resnet20, paths: 2, connection: cross_stitch, expander: split}
      resnet20_2_uniform: {network: resnet20, paths: 2, connection: uniform}
      resnet20_2_unconnected: {network: resnet20, paths: 2, connection: none, expander: split}

  multipath_imagenet:
    # For your own ImageNet folder, set `dataset: imagenet` and `classes: 100` (null for all of them).
    defaults: {dataset: imagenette, classes: null, learning_rate: 0.1, decay_at: [0.3333, 0.6667]}
    configs:
      resnet18: {network: resnet18}
      resnet34: {network: resnet34}
      resnet50: {network: resnet50}
      resnet18_wide2: {network: resnet18, width: 1.4375}
      resnet18_2: {network: resnet18, paths: 2}
      resnet50_2: {network: resnet50, paths: 2}

  multipath_gates:
    defaults:
      dataset: imagenette
      classes: null
      learning_rate: 0.1
      decay_at: [0.3333, 0.6667]
      gate_figures: true
      routing_images: null  # or your own, such as [bird1.jpg, bird2.jpg, eel.jpg]
    configs:
      vgg13_2: {network: vgg13, paths: 2}

  # Highway networks: an image through gated layers that carry the question, on VQA.

  highway_depth:
    defaults: {dataset: vqa_v1, fusion: question, answers: 1000}
    configs:
      resnet_1: {encoder: resnet50.tv_in1k, layers: 1}
      resnet_3: {encoder: resnet50.tv_in1k, layers: 3}
      resnet_5: {encoder: resnet50.tv_in1k, layers: 5}
      resnet_10: {encoder: resnet50.tv_in1k, layers: 10}
      vgg_1: {encoder: vgg16.tv_in1k, layers: 1}
      vgg_3: {encoder: vgg16.tv_in1k, layers: 3}
      vgg_5: {encoder: vgg16.tv_in1k, layers: 5}
      vgg_10: {encoder: vgg16.tv_in1k, layers: 10}

  # The control of "ResNet features beat VGG's": VGG's networks at the width of ResNet's.
  highway_width:
    defaults: {dataset: vqa_v1, fusion: question, answers: 1000, encoder: vgg16.tv_in1k, width: 0.5}
    configs:
      vgg_3: {layers: 3}
      vgg_5: {layers: 5}
      vgg_10: {layers: 10}

  # The learning rates of the deepest stacks with and without gates, chosen as for multipath_rates.
  highway_rates:
    defaults: {dataset: vqa_v1, encoder: resnet50.tv_in1k, answers: 1000, layers: 50, holdout: 0.1, first_seed: 1000}
    grid: {learning_rate: [0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.003]}
    configs:
      once_50: {fusion: once, transform_bias: -4}
      perceptron_50: {fusion: perceptron}

  # As multipath_precision. It has seeds of its own, or its runs would stand in for those of resnet_3.
  highway_precision:
    defaults: {dataset: vqa_v1, encoder: resnet50.tv_in1k, layers: 3, first_seed: 2000}
    grid: {precision: [float32, bfloat16]}

  highway_controls:
    defaults: {dataset: vqa_v1, encoder: resnet50.tv_in1k, answers: 1000}
    configs:
      question_1: {fusion: question, layers: 1}
      question_3: {fusion: question, layers: 3}
      question_10: {fusion: question, layers: 10}
      word_1: {fusion: word, layers: 1}
      word_3: {fusion: word, layers: 3}
      word_10: {fusion: word, layers: 10}
      # Gates that start towards carrying, as Srivastava et al. advise for deep stacks.
      once_1: {fusion: once, layers: 1, transform_bias: -2}
      once_3: {fusion: once, layers: 3, transform_bias: -2}
      once_10: {fusion: once, layers: 10, transform_bias: -2}
      once_50: {fusion: once, layers: 50, transform_bias: -4}
      perceptron_1: {fusion: perceptron, layers: 1}
      perceptron_3: {fusion: perceptron, layers: 3}
      perceptron_10: {fusion: perceptron, layers: 10}
      perceptron_50: {fusion: perceptron, layers: 50}
      question_only: {sees: question, layers: 3}
      image_only: {sees: image, layers: 3}

  highway_search:
    # Trials are ranked on the held-out tenth of the training images, never on val.
    defaults: {dataset: vqa_v1, encoder: resnet50.tv_in1k, fusion: question, holdout: 0.1}
    search:
      seed: 0
      space:
        learning_rate: {log_uniform: [0.00003, 0.003]}
        answers: [500, 1000, 2000, 3000]
        initialisation: [uniform, xavier, kaiming, heuristic]
        activation: [tanh, relu, prelu]
        layers: [1, 2, 3, 4, 6, 10]
        transform_bias: [-2, -1, 0, 1, 2]  # under `fusion: word`, add carry_bias
        decay: [0.1, 0.3, 0.6, 1]
        switch_at: [0.25, 0.5, 0.75, null]

  highway_ensemble:
    # For the challenge's submission files, set `train_on: train_val` and `test_on: test`.
    defaults: {dataset: vqa_v1, train_on: train, test_on: val, holdout: 0.05, distil_epochs: 1}
    configs:
      vgg_a: {member: 1, encoder: vgg16.tv_in1k, filter_share: 0.98, vectors: glove}
      vgg_b: {member: 2, encoder: vgg16.tv_in1k, filter_share: 0.95, vectors: word2vec}
      resnet_a: {member: 3, encoder: resnet50.tv_in1k, filter_share: 0.98, vectors: glove}
      resnet_b: {member: 4, encoder: resnet50.tv_in1k, filter_share: 0.98, vectors: numberbatch}
      resnet_c: {member: 5, encoder: resnet50.tv_in1k, filter_share: 0.95, vectors: word2vec}

# What each budget spends. A scale lists the experiments that it runs. `only` limits which configurations train,
# `trials` sizes a search, `configs` changes single configurations at that scale, and `grids` their lines of a grid.
scales:

  demo:
    trophic_connectivity: {seeds: 3, epochs: 6, steps_per_epoch: 25, width_scale: 0.5}
    trophic_start: {seeds: 3, epochs: 6, steps_per_epoch: 25, width_scale: 0.5}
    trophic_exact: {seeds: 3, epochs: 6, steps_per_epoch: 25, width_scale: 0.5}
    trophic_rewiring: {seeds: 3, epochs: 6, steps_per_epoch: 25, width_scale: 0.5}
    trophic_controls: {seeds: 3, epochs: 6, steps_per_epoch: 25, width_scale: 0.5}
    multipath_cnn: {seeds: 1, epochs: 3, batch_size: 16, width_scale: 0.125, train_images: 160}
    multipath_cifar10: {seeds: 1, epochs: 3, batch_size: 16, learning_rate: 0.1, width_scale: 0.25, train_images: 160}
    multipath_rates:
      {seeds: 1, epochs: 3, batch_size: 16, width_scale: 0.25, train_images: 160, holdout: 0.25, schedule: linear,
       only: [resnet20, resnet20_2]}
    multipath_cifar100: {seeds: 1, epochs: 3, batch_size: 16, width_scale: 0.25, train_images: 96}
    multipath_imagenet: {seeds: 1, epochs: 3, batch_size: 32, width_scale: 0.0625, image_size: 32}
    multipath_gates: {seeds: 1, epochs: 6, batch_size: 32, width_scale: 0.25, image_size: 32}
    # The untrained encoder's features differ so little between images that dropout would drown them.
    highway_depth:
      {seeds: 1, epochs: 6, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       learning_rate: 0.003}
    highway_width:
      {seeds: 1, epochs: 6, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       learning_rate: 0.003}
    highway_rates:
      {seeds: 1, epochs: 1, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       only: [perceptron_50]}
    highway_controls:
      {seeds: 1, epochs: 6, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       learning_rate: 0.003}
    highway_search:
      {seeds: 1, epochs: 4, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       trials: 8}
    highway_ensemble:
      {seeds: 1, epochs: 6, batch_size: 32, lstm_layers: 1, lstm_width: 32, untrained_encoder: true, dropout: 0,
       learning_rate: 0.003, layers: 3, train_crops: flipped, ten_crops: true, multiple_choice: true}

  small:
    trophic_connectivity: {seeds: 5, epochs: 20, steps_per_epoch: 1762}
    trophic_start: {seeds: 5, epochs: 20, steps_per_epoch: 1762}
    trophic_exact: {seeds: 5, epochs: 20, steps_per_epoch: 1762}
    trophic_rewiring: {seeds: 5, epochs: 20, steps_per_epoch: 1762}
    trophic_controls: {seeds: 3, epochs: 20, steps_per_epoch: 1762}
    multipath_cnn: {seeds: 1, epochs: 10, batch_size: 128, train_images: 10000, only: [basecnn, basecnn_2]}
    multipath_cifar10:
      seeds: 3
      epochs: 10
      batch_size: 128
      train_images: 10000
      schedule: linear
      only: [resnet20, resnet20_2, resnet20_wide2, resnet20_wide2_se, resnet20_2_stitch, resnet20_2_unconnected]
      # The best rates of multipath_rates. Give a network its family's before you add it to `only`.
      learning_rate: 0.2
      configs: {resnet20_wide2: {learning_rate: 0.1}}
    # A line under `grids` starts with three rates, and gains one beyond its best for as long as that is at an edge.
    multipath_rates:
      seeds: 1
      epochs: 10
      batch_size: 128
      train_images: 10000
      holdout: 0.3333
      test_images: 500
      schedule: linear
      only: [resnet20, resnet20_2, resnet20_wide2, resnet20_wide2_se, resnet20_2_stitch]
      grids:
        resnet20: {learning_rate: [0.1, 0.2, 0.4]}
        resnet20_2: {learning_rate: [0.1, 0.2, 0.4]}
        resnet20_wide2: {learning_rate: [0.05, 0.1, 0.2]}
        resnet20_wide2_se: {learning_rate: [0.05, 0.1, 0.2, 0.4]}
        resnet20_2_stitch: {learning_rate: [0.1, 0.2, 0.4]}
    multipath_shared_rate: {seeds: 3, epochs: 10, batch_size: 128, train_images: 10000}
    multipath_precision: {seeds: 5, epochs: 6, batch_size: 128, train_images: 5000, test_images: 4000, schedule: linear}
    multipath_cifar100:
      {seeds: 1, epochs: 10, batch_size: 128, train_images: 4000, test_images: 2000, schedule: linear,
       only: [resnet20, resnet20_2]}
    multipath_imagenet:
      {seeds: 1, epochs: 10, batch_size: 64, width_scale: 0.5, image_size: 64, train_images: 3000,
       test_images: 1000, schedule: linear, only: [resnet18, resnet18_2]}
    multipath_gates:
      {seeds: 1, epochs: 20, batch_size: 64, width_scale: 0.5, image_size: 64, train_images: 3000, test_images: 1000,
       schedule: linear}
    # The full recipe barely starts in so few steps. This one was chosen on held-out training images.
    highway_depth:
      {seeds: 3, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       learning_rate: 0.001, decay_every: 0.75, transform_bias: -2, train_images: 7600, test_images: 1550}
    highway_width:
      {seeds: 3, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       learning_rate: 0.001, decay_every: 0.75, transform_bias: -2, train_images: 7600, test_images: 1550}
    highway_rates:
      {seeds: 1, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       decay_every: 0.75, transform_bias: -2, train_images: 7600, test_images: 1550}
    highway_precision:
      {seeds: 5, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       learning_rate: 0.001, decay_every: 0.75, transform_bias: -2, train_images: 3000, test_images: 1000}
    highway_controls:
      {seeds: 3, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       learning_rate: 0.001, decay_every: 0.75, transform_bias: -2, train_images: 7600, test_images: 1550,
       configs: {perceptron_50: {learning_rate: 0.00003}}}
    highway_search:
      {seeds: 1, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       decay_every: 0.75, train_images: 7600, test_images: 1550, trials: 16}
    highway_ensemble:
      {seeds: 3, epochs: 14, batch_size: 128, width_scale: 0.25, lstm_layers: 1, lstm_width: 192, glove_50_only: true,
       learning_rate: 0.001, decay_every: 0.75, transform_bias: -2, train_images: 7600, test_images: 1550, layers: 3}

  # The networks and the recipe of multipath_shared_rate, on every image and for longer.
  medium:
    multipath_cifar10:
      seeds: 3
      epochs: 14
      batch_size: 128
      learning_rate: 0.1
      precision: bfloat16
      only: [resnet20, resnet56, resnet20_2, resnet20_3, resnet20_wide2, resnet20_wide2_se,
             resnet20_2_stitch, resnet20_2_unconnected]
      configs: {resnet20_2_stitch: {expander: copy}, resnet20_2_unconnected: {expander: copy}}

  # The VGG rows of the depth table on all of VQA v1, from downloaded features and with no image.
  ready_made:
    highway_depth:
      seeds: 3
      epochs: 350
      batch_size: 500
      learning_rate: 0.0003
      only: [vgg_1, vgg_3, vgg_5, vgg_10]
      configs:
        vgg_1: {encoder: vgg16.ready_made}
        vgg_3: {encoder: vgg16.ready_made}
        vgg_5: {encoder: vgg16.ready_made}
        vgg_10: {encoder: vgg16.ready_made}

  # With a spread of 0.2 points, 10 seeds find a gap of 0.3 nearly nine times in ten.
  paper:
    trophic_connectivity: {seeds: 10, epochs: 20, steps_per_epoch: 1762}
    trophic_start: {seeds: 10, epochs: 20, steps_per_epoch: 1762}
    trophic_exact: {seeds: 10, epochs: 20, steps_per_epoch: 1762}
    trophic_rewiring: {seeds: 10, epochs: 20, steps_per_epoch: 1762}
    trophic_controls: {seeds: 10, epochs: 20, steps_per_epoch: 1762}
    multipath_cnn: {seeds: 10, epochs: 350, batch_size: 128}
    multipath_cifar10: {seeds: 10, epochs: 350, batch_size: 128, learning_rate: 0.1}
    multipath_rates: {seeds: 1, epochs: 350, batch_size: 128, holdout: 0.1}
    multipath_cifar100: {seeds: 3, epochs: 350, batch_size: 128}
    # All of ImageNet takes 120 epochs, batches of 256, and `decay_at: [0.25, 0.5, 0.75]`.
    multipath_imagenet: {seeds: 3, epochs: 90, batch_size: 64, image_size: 224}
    multipath_gates: {seeds: 3, epochs: 90, batch_size: 64, image_size: 224}
    highway_depth: {seeds: 10, epochs: 350, batch_size: 500, learning_rate: 0.0003, train_crops: flipped}
    highway_width: {seeds: 10, epochs: 350, batch_size: 500, learning_rate: 0.0003, train_crops: flipped}
    highway_rates: {seeds: 1, epochs: 350, batch_size: 500, train_crops: flipped}
    highway_controls: {seeds: 5, epochs: 350, batch_size: 500, learning_rate: 0.0003, train_crops: flipped}
    highway_search: {trials: 200, seeds: 1, epochs: 50, batch_size: 500, train_crops: flipped}
    highway_ensemble:
      {seeds: 10, epochs: 350, batch_size: 500, learning_rate: 0.0003, train_crops: flipped,
       layers: 10, ten_crops: true, multiple_choice: true}
