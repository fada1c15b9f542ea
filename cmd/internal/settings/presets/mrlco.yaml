# The platform of Wang et al. 2021 (MRLCO), whose work and data are in bytes.
platform: {device_speed: 1MiB/s, device_cores: 1, edge_speed: 10MiB/s, link_speed: 7Mibit/s}
