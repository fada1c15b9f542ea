# A scenario that plans, trains and tunes in a moment.
pool: {cores: 6, bandwidth: 8, max_cores: 3, max_bandwidth: 3}
episode: {users: 10}
train: {steps: 2000, validations: 4, validation_episodes: 4}
