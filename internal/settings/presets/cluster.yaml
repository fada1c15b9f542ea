# A plain pool without devices: a job runs wholly on what it is granted.
platform: {placement: edge, edge_speed: 1, hold: run}
