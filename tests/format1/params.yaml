scale: mine
experiments:
  trophic_mine:
    defaults: {hidden_layers: 3, width: 4, components: 6, steps_per_epoch: 8}
    configs:
      skips: {connectivity: maxdist1}
  multipath_mine:
    defaults: {network: basecnn, width_scale: 0.03125, batch_size: 16, train_images: 48, test_images: 32}
    configs:
      two: {paths: 2, learning_rate: 0.01}
  highway_mine:
    defaults: {layers: 1, width_scale: 0.0625, lstm_layers: 1, lstm_width: 4, untrained_encoder: true, glove_50_only: true,
               batch_size: 32, train_images: 40, test_images: 10, holdout: 0.2, multiple_choice: true}
    configs:
      first: {member: 1}
      second: {member: 2, glove_50_only: false, vectors: word2vec}
scales:
  mine:
    trophic_mine: {seeds: 2, epochs: 3}
    multipath_mine: {seeds: 1, epochs: 1}
    highway_mine: {seeds: 1, epochs: 1}
