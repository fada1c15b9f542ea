package tasks

// dispatch starts all that can start now.
func (m *simulator) dispatch() {
	for _, o := range m.released {
		o.on.committed -= o.work
		o.on.queued += o.work
		if radio := m.radioOf(o); radio != nil {
			radio.join(m.rank(o), o)
			radio.touch(&m.radios)
		} else {
			o.on.join(m.rank(o), o)
			o.on.touch(&m.servers)
		}
	}
	for _, radio := range m.radios {
		radio.touched = false
		if radio.free > 0 && len(radio.queue) > 0 {
			rank, o := radio.queue[0].Key, radio.queue[0].Value
			radio.queue.Remove(0)
			radio.free--
			if m.auditing {
				m.take(o, radio, true)
			}
			o.on.join(rank, o)
			o.on.touch(&m.servers)
		}
	}
	for _, r := range m.servers {
		r.touched = false
		for r.free > 0 && len(r.queue) > 0 {
			m.start(r.queue.Remove(0))
		}
	}
	m.released, m.radios, m.servers = m.released[:0], m.radios[:0], m.servers[:0]
}

func (r *resource) touch(list *[]*resource) {
	if !r.touched {
		r.touched, *list = true, append(*list, r)
	}
}

func (m *simulator) start(o *op) {
	units := min(o.on.width, o.on.free)
	planned := o.work / float64(units)
	time, use := float64(planned*o.noise), &o.job.use
	o.units, o.end = int32(units), m.now+planned
	o.waited += m.now - o.ready
	o.on.queued -= o.work
	if m.auditing {
		m.take(o, o.on, false)
	}
	o.on.use(m.now, units, o.end)
	m.schedule(o, running, m.now+time)
	switch {
	case o.place == Device:
		use.device += time
	case o.isTask:
		use.cores += time
	case m.isUpload(o):
		use.sending, use.up = use.sending+time, use.up+o.work
	default:
		use.receiving, use.down = use.receiving+time, use.down+o.work
	}
	if m.log != nil {
		m.record(o, m.now+time)
	}
}

// stop ends a task, or a transfer over a link.
func (m *simulator) stop(o *op) {
	o.on.use(m.now, -int(o.units), o.end)
	o.on.leave()
	o.on.touch(&m.servers)
	o.end = m.now
	if m.auditing {
		m.give(o, o.on, &o.job.stories[o.number].held)
	}
	if radio := m.radioOf(o); radio != nil {
		radio.free++
		if m.auditing {
			m.give(o, radio, &o.job.stories[o.number].radio)
		}
		radio.committed -= o.work / float64(o.on.width)
		radio.leave()
		radio.touch(&m.radios)
	}
	if !o.isTask {
		m.travel(o, m.now)
		return
	}
	j := o.job
	j.workLeft -= m.summand(o.node().work)
	for _, a := range o.node().out {
		to := j.arcs[a].to
		if to == outside || !m.whenReady {
			m.send(j, a, o.waited)
			continue
		}
		child := &j.ops[to]
		child.parents--
		if child.parents == 0 {
			child.waited = o.waited
			m.due = append(m.due, child)
		}
	}
	m.close(j, o.waited)
}
