//go:build !linux

package replay

func scattered[T any](n int) []T { return make([]T, n) }
