# The task model: each task is placed on the device or at the site, and the cores are shared.
queue: {decide: tasks}
arrivals: {load: 0.9}
