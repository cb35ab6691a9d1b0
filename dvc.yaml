# The scale is in every stage's name and every path, so that running one scale never touches another's results.
# docs/architecture.md explains the files under .stages/.
stages:
  prepare:
    matrix: {scale: ["${scale}"]}
    cmd: python3 stages/prepare.py
    always_changed: true
    outs:
      - .stages/${item.scale}/inputs: {cache: false}

  train:
    matrix: {scale: ["${scale}"], experiment: "${experiments}"}
    cmd: python3 stages/train.py ${item.experiment}
    params:
      - experiments.${item.experiment}
      - scales.${item.scale}.${item.experiment}
    deps:
      - .stages/${item.scale}/inputs/${item.experiment}.json
    outs:
      - results/${item.scale}/runs/${item.experiment}.json: {cache: false}
      - .stages/${item.scale}/receipts/${item.experiment}: {cache: false}

  probe:
    matrix: {scale: ["${scale}"]}
    cmd: python3 stages/probe.py
    deps:
      - .stages/${item.scale}/inputs/everything.json
      - results/${item.scale}/runs
    outs:
      - results/${item.scale}/probes: {cache: false}
      - .stages/${item.scale}/receipts/probes: {cache: false}

  report:
    matrix: {scale: ["${scale}"]}
    cmd: python3 stages/report.py
    deps:
      - .stages/${item.scale}/inputs/everything.json
      - results/${item.scale}/runs
      - results/${item.scale}/probes
    outs:
      - results/${item.scale}/README.md: {cache: false}
      - results/${item.scale}/report.html: {cache: false}
      - results/${item.scale}/claims.csv: {cache: false}
      - results/${item.scale}/tables: {cache: false}
      - results/${item.scale}/figures: {cache: false}
    metrics:
      - results/${item.scale}/metrics.json: {cache: false}
    plots:
      - results/${item.scale}/curves: {cache: false, x: epoch, y: accuracy, template: stages/curves.vl.json}
