# A busy pool in which a missed deadline costs far more than a slow response.
queue: {order: backfill, local: true}
platform: {hold: use}
arrivals: {load: 0.7}
objective: {deadline_factor: 1.4, miss_weight: 100}
