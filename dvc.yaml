# The scale is in every stage's name and every path, so that running one scale never touches another's results.
# results/ledger is no output, since DVC deletes outputs. docs/architecture.md explains the two stages.
stages:
  train:
    matrix: {scale: ["${scale}"]}
    cmd: python3 stages/train.py
    always_changed: true
    outs:
      - .stages/${item.scale}/shown.json: {cache: false}

  report:
    matrix: {scale: ["${scale}"]}
    cmd: python3 stages/report.py
    deps:
      - .stages/${item.scale}/shown.json
    outs:
      - results/${item.scale}/README.md: {cache: false, persist: true}
      - results/${item.scale}/report.html: {cache: false, persist: true}
      - results/${item.scale}/claims.csv: {cache: false, persist: true}
      - results/${item.scale}/runs: {cache: false, persist: true}
      - results/${item.scale}/probes: {cache: false, persist: true}
      - results/${item.scale}/tables: {cache: false, persist: true}
      - results/${item.scale}/figures: {cache: false, persist: true}
    metrics:
      - results/${item.scale}/metrics.json: {cache: false, persist: true}
    plots:
      - results/${item.scale}/curves:
          {cache: false, persist: true, x: epoch, y: accuracy, template: stages/curves.vl.json}

# Every scale's, or `dvc metrics diff` would compare two scales' files after a change of scale.
metrics:
  - results/demo/metrics.json
  - results/small/metrics.json
  - results/medium/metrics.json
  - results/ready_made/metrics.json
  - results/paper/metrics.json
