// Package sets holds the few operations on sets and lists that the standard library lacks.
package sets

// Of returns the set of the items.
func Of[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	Add(set, items)
	return set
}

// Add puts the items into a set.
func Add[T comparable](set map[T]bool, items []T) {
	for _, item := range items {
		set[item] = true
	}
}

// Filter returns a new list of the items to keep.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns a new list of what each item turns into.
func Map[T, U any](items []T, turn func(T) U) []U {
	var turned []U
	for _, item := range items {
		turned = append(turned, turn(item))
	}
	return turned
}

// Memoize returns a function that computes the value of each key once. It is not safe for concurrent use.
func Memoize[K comparable, V any](compute func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		value, ok := known[key]
		if !ok {
			value = compute(key)
			known[key] = value
		}
		return value
	}
}
