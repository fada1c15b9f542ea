# A plain pool without devices: a job runs wholly on what it is granted, and no energy is counted.
platform: {placement: edge, edge_speed: 1, hold: run, compute_power: 0, send_power: 0, receive_power: 0}
