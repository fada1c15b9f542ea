# Decide on arrival: users may overtake or run locally, and hold the pool only while they use it.
queue: {order: backfill, local: true}
platform: {hold: use}
