# The 2018 program that allot descends from (SlimFun/weiyun_online), without its faults.
platform: {device_cores: unlimited, link: parallel, hold: compute, link_speed: 1}
arrivals: {rate: 13}
episode: {max_queue: 50, rules: classic}
train: {engine: gorgonia}
agent:
  head: plain
  observation: classic
  hidden: [20]
  mask: false
  gamma: 0.9
  double: false
  center: false
  target_every: 20
  optimizer: rmsprop
  lr: 0.1
  lr_final: 1
  huber: 0
  max_norm: 0
  batch: 32
  learn_start: 200
  learn_every: 50
  overlap: 0
  exploration: epsilon
  epsilon_start: 0.4
  epsilon_end: 0.1
  epsilon_step: 0.003
replay: {prioritized: true, capacity: 200, alpha: 0.6, beta: 0.4, beta_step: 0.001, epsilon: 0.01, max_priority: 1}
