# A pool that one large grant can nearly empty.
pool: {cores: 12, bandwidth: 18}
