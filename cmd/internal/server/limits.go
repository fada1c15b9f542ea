package server

import "time"

// docs/serving.md and docs/openapi.yaml state the limits that clients meet.
const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 16 << 10
	maxNameBytes   = 255 // of an Idempotency-Key, and of an inline graph's name

	maxTasks       = 1000 // of an inline graph, as are the next two
	maxEdges       = 10_000
	maxRunTime     = 1e9      // seconds; far longer ones overflow what the policy sees of everybody's pool
	maxQueuedBytes = 64 << 20 // of all queued inline graphs, or of their plans where those are longer
	maxLocalBytes  = 16 << 20 // of the plans that local jobs keep, though they have ended

	largeGraph    = 300 // tasks and edges, above which a graph is planned apart from the small ones
	maxLargePlans = 4   // at one time
	maxSmallPlans = 64
	maxPlanTime   = time.Minute
	keptGraphs    = 64  // inline ones, whose plans are kept for their next job
	keptPlans     = 256 // of those graphs, counting one for each platform

	defaultReplanWait = 500 * time.Millisecond // for the queued graphs, before a restart answers

	defaultPage = 100 // jobs of a list
	maxPage     = 1000

	defaultWait = 30 * time.Second
	maxWait     = time.Minute
	maxWatchers = 10_000

	readTime     = 20 * time.Second // for a whole request
	writeTime    = 20 * time.Second // for an answer, once it is ready
	idleTime     = 2 * time.Minute
	shutdownTime = 5 * time.Second // for the last requests
)
