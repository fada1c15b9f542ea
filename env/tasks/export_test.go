package tasks

// LimitSize lowers the limit on the tasks and edges in the system, until restore is called.
func LimitSize(size int) (restore func()) {
	old := maxSize
	maxSize = size
	return func() { maxSize = old }
}
