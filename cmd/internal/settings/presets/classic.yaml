# The 2018 program that allot descends from (SlimFun/weiyun_online), without its faults:
# it ran on the wall clock, stored the current state as the next one, bootstrapped past the
# end, and planned at random. Its learner also differed in four ways:
#  - Importance weights were divided by the greatest in the buffer, not in the batch.
#  - A new step got the greatest priority now in the buffer, not the greatest so far.
#  - First weights were normal with deviation 0.3 and biases 0.1, not uniform within ±1/√inputs.
#  - The summed loss was divided by the batch size times the actions, not by the batch size.
# The classic rules end a training episode when 50 wait or 1,000 are served, and take
# 600 less the user's number off its last reward.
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
