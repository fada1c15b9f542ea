format: 3                          # version of this file
derived: {platform.link_speed: 0.8, objective.best_run_times: auto, arrivals.rate: 1.4400000000000002, episode.warmup: 0, platform.backhaul_speed: 1.6, episode.max_queue: 300} # not given, but derived

generate:
  kind: random                     # the graphs that are made unless graphs names files (random, layered, fork-join, chain, fft, gauss)
  count: 50                        # how many graphs are made
  size: auto                       # inner tasks, or the stages, points or rows that the kind counts; [low, high] draws one for each graph
  width: 5                         # most tasks in a layer of layered, and branches in a stage of fork-join
  density: 0.3                     # layered: chance of each further edge from the layer before
  work: auto                       # a task's work, or [low, high] to draw it evenly; auto is from 0 to 1.2
  data: auto                       # an edge's data, or [low, high] to draw it evenly; auto follows data_ratio
  data_ratio: auto                 # a graph's data over its work; auto is 1, and about that in the default graphs

graphs: ["library.json"]           # files, folders and globs of graphs; none means generated ones
graphs_seed: 1                     # seed of the generated graphs, and of the choice of held-out ones
work_attribute: ""                 # the attribute or TGFF column that holds a task's work, or none; found if empty
data_attribute: ""                 # the attribute or TGFF column that holds an edge's data, or none; found if empty
missing_work: refuse               # the work of a task whose file gives none, or a negative one
missing_data: refuse               # what stands for a negative size, or for that of a workflow's file that has none
repeated_edges: ""                 # sum, first or last, for an edge that is repeated with other data; refused if empty
listed_edges: false                # take only the dependencies that a workflow lists, and none from its files
mixed_units: false                 # allow a library of formats whose units differ

platform:
  device_speed: 1                  # work that one device core does in a unit of time
  edge_speed: 4                    # work that one edge core does in a unit of time
  device_cores: 2                  # cores of a user's device, or unlimited
  placement: auto                  # how unpinned tasks are placed (auto, edge, device, heft, greedy)
  link: serial                     # serial carries one transfer at a time in each direction (serial, parallel)
  hold: last-use                   # how long a grant is out of the pool (last-use, run, compute, use)
  link_speed: 0.8                  # what auto came to; data that one unit of bandwidth carries in a unit of time (12.5MB/s, 100Mbit/s), auto or unlimited
  startup_delay: 0                 # time for which a grant is held but not yet usable
  compute_power: 0.9               # power of one busy device core, in watts
  kappa: none                      # makes that power kappa x the device's speed cubed, in place of compute_power
  send_power: 1.3                  # power of the device while it sends, in watts
  receive_power: 1                 # power of the device while it receives, in watts
  latency: 0                       # task model: time that anything takes between a device and a site, beyond its transfer
  backhaul_speed: 1.6              # what auto came to; task model: data that passes between two sites in a unit of time; auto is 2 x max_bandwidth x link_speed

pool:
  cores: 2                         # cores of the edge server
  bandwidth: 2                     # units of link bandwidth
  max_cores: 1                     # most cores in one grant
  max_bandwidth: 1                 # most units in one grant
  core_price: 0                    # price of one core for an hour (3600 units of time)
  bandwidth_price: 0               # price of one unit of bandwidth for an hour

sites: auto                        # list of {name, cores, bandwidth, edge_speed, link_factor, startup_delay, latency, count}; auto is one, from pool and platform

users:
  device_speed: auto               # speeds of which each user draws one; auto is platform.device_speed
  link_factor: auto                # factors on the link's speed, of which each user draws one for each site; auto is 1
  snr_db: none                     # mean signal-to-noise ratio in dB; Rayleigh fading then gives the link factors, in bit/s/Hz
  fading_levels: 3                 # equally likely link factors that fading is cut into
  devices: none                    # task model: lasting devices, whose cores and radio their users share; none gives each user its own

queue:
  decide: tasks                    # a grant at the head or on arrival, or a place for each task; auto is head unless another setting needs more (auto, head, arrival, tasks)
  order: fcfs                      # which waiting users come first; ready is for the task model (fcfs, backfill, smallest, deadline, ready)
  local: false                     # running everything on the device is an option
  depth: auto                      # waiting users of a site that hold a booking; auto is 100, and more in a large pool

tasks:
  when: arrival                    # task model: place all of a user's tasks when it arrives, or each when its last parent ends (arrival, ready)
  sequence: rank                   # task model: tasks that are due together are placed by falling upward rank, or as the file lists them (rank, file)

arrivals:
  process: poisson                 # bursty alternates between 1.6 and 0.4 times the rate (poisson, bursty, trace)
  rate: 1.4400000000000002         # users in a unit of time: load 0.9 of capacity 1.600; give load in its place to follow capacity
  trace: ""                        # file of arrival times to replay
  time_column: ""                  # the trace's column of times; found if empty
  time_unit: ""                    # unit of the trace's times if they are numbers: s, ms, us, ns, min, h or d; found if empty
  time_format: ""                  # layout of the trace's dates, such as %Y%m%d%H%M%S; found if empty
  time_values: ""                  # times, or gaps if each number is the time since the row above; times if empty and not in doubt
  count_column: ""                 # the trace's column with each row's number of arrivals, or none
  rows: ""                         # which rows of the trace count: all, each job's first, or a condition such as event=submit
  graph_column: ""                 # the trace's column of graph names, if any
  date_order: ""                   # day-first or month-first, for dates that could be either
  train_share: 0.6                 # share of a trace's rows to train on; the later rest is for evaluation, so 0 scores all of it

episode:
  users: 10                        # users that count in one episode; auto is 1000, and more in a large pool
  warmup: 0                        # what auto came to; users served before those that count; auto is 0, and more in a large pool
  max_queue: 300                   # what auto came to; a training episode ends when so many wait, or in the task model are in the system; auto is 300, and there more in a large pool
  rules: standard                  # classic: reward 1000 - 20 x run time, and training episodes terminate (standard, classic)

objective:
  energy_weight: 0                 # a plan's cost is its run time plus this times the device's energy
  deadline_factor: 0               # deadline of a graph without one, as a multiple of its best run time; 0 for none
  best_run_times: auto             # what auto came to; what deadline_factor multiplies, for each graph; auto is its best run time on this platform
  deadline: none                   # deadline of a graph without one, as a response time; it wins over deadline_factor
  miss_weight: 0                   # added to the cost of a user who misses its deadline

runtime_noise: 0                   # deviation of the log of a factor, of mean 1, on each user's run and hold time, or in the task model on each task's
holdout: 0                         # share of the library that is kept out of training and reported on apart
threshold_factor: 0.3              # share of the grant past which a graph gains nothing, for the threshold policies

train:
  seed: 1                          # seed of the first weights, the exploration and the training users
  steps: 40000                     # decisions to train on
  engine: auto                     # what computes the gradients; auto takes fused (auto, fused, gorgonia)
  validations: 100                 # how often the weights are validated, after the first time at step 0
  validation_episodes: 20          # episodes of each validation

agent:
  head: price                      # price: the network gives prices; plain and dueling: one output for each grant or place (price, plain, dueling)
  observation: full                # classic: only graph number, free cores and free bandwidth (full, classic)
  hidden: [2]                      # widths of the hidden layers
  mask: true                       # with grants, leave out a grant when a smaller one is no slower and held no longer
  gamma: 1                         # discount for each decision; stretched in a pool that serves over 25 users at once
  n_step: 200                      # rewards in a target before it bootstraps
  double: true                     # the learning network picks the target's action, the target network values it
  center: false                    # subtract the running mean reward; wrong where episodes terminate
  target_every: 100                # updates between copies to the target network; fewer in such a pool
  optimizer: adam                  # how gradients become steps (adam, rmsprop)
  lr: 0.002                        # first learning rate
  lr_final: 0.01                   # last learning rate, as a share of the first
  huber: 0.02                      # errors past this size count linearly; 0 for the squared loss
  max_norm: 1                      # gradients are cut to this length; 0 for no limit
  batch: 4                         # samples in one update
  learn_start: 8                   # steps before the first update
  learn_every: 12                  # steps between updates
  updates: 1                       # updates each time
  overlap: 8                       # updates that a second core makes while the next steps are taken; 0 takes turns
  exploration: softmax             # softmax draws by Q; epsilon now and then draws any action (softmax, epsilon)
  explore_share: 0.3               # share of the steps over which exploration falls
  temperature_start: 0.2           # first softmax temperature, as a share of the graph's cost, or of the task's time
  temperature_end: 0.04            # last softmax temperature
  epsilon_start: 1                 # first chance of a random action
  epsilon_end: 0.02                # last chance of a random action
  epsilon_step: auto               # fall of epsilon with each update; auto follows explore_share

replay:
  prioritized: true                # sample in proportion to the error; false samples uniformly
  capacity: 16                     # states that are remembered
  alpha: 0.6                       # a step is sampled in proportion to its priority to this power
  beta: 0.4                        # first exponent of the importance weights; it rises to 1
  beta_step: auto                  # rise of beta with each batch; auto reaches 1 at the end of training
  epsilon: 0.01                    # a priority is the size of the error plus this
  max_priority: 1                  # priorities are cut here, or unlimited
