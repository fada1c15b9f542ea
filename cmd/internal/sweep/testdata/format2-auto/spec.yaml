base:
  graphs: g.json
  pool: {cores: 4, max_cores: 1, max_bandwidth: 2}
  objective: {deadline_factor: 1.1}
  episode: {users: 20}
  train: {validations: 1, validation_episodes: 1}
grid: {pool.cores: [2, 8], platform.device_speed: [0.5, 2]}
baselines: ["fixed:1,1"]
steps: 10
episodes: 2
