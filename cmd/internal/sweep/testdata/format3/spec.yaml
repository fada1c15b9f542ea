base:
  graphs: g.json
  pool: {cores: 1, bandwidth: 2, max_cores: 1, max_bandwidth: 1}
  objective: {deadline_factor: 2}
  episode: {users: 2}
  train: {validations: 1, validation_episodes: 1}
  agent: {hidden: 2, learn_start: 8, batch: 4, double: true, learn_every: 4}
  replay: {capacity: 16}
grid: {pool.cores: [2], agent.lr: [0.01]}
seeds: 3
steps: 20000
episodes: 2
