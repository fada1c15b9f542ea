# Three edge sites and a cloud, slow and fast devices, and fading on each user's link to each site.
queue: {order: backfill, local: true}
platform: {hold: use, link_speed: 0.5}
sites:
  - {name: north, cores: 15, bandwidth: 20}
  - {name: south, cores: 15, bandwidth: 20}
  - {name: lab, cores: 10, bandwidth: 20, edge_speed: 8}
  - {name: cloud, cores: 200, bandwidth: 40, edge_speed: 8, link_factor: 0.5, startup_delay: 0.5}
users: {device_speed: [0.6, 1.5], snr_db: 5}
arrivals: {load: 0.6}
