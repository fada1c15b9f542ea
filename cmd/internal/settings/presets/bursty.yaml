# Bursts come close to capacity; the lulls leave the pool idle.
arrivals: {process: bursty}
