// Package related finds the tests that reach a target through a graph of imports.
package related

// Module is a node of the graph.
type Module struct {
	// Imports are the ids of the modules that it may load.
	Imports []string
	// Opaque is set if it may load others too: it imports a computed name, say, or does not parse.
	Opaque bool
}

// Graph holds modules by id. A module that is imported but missing is taken to be opaque.
type Graph map[string]Module

// Reach says whether a test leads to the target.
type Reach int

// A test that cannot be ruled out has to run.
const (
	No Reach = iota
	InDoubt
	Yes
)

// Tests returns the reach of each test, in the order given. It takes time in proportion to the size of the graph,
// however many tests there are, and calls isTarget once for each module that a test leads to.
func Tests(graph Graph, tests []string, isTarget func(id string) bool) []Reach {
	importers := map[string][]string{}
	var targets, opaque []string
	Walk(graph, tests, func(id string) {
		module, known := graph[id]
		for _, imported := range module.Imports {
			importers[imported] = append(importers[imported], id)
		}
		if isTarget(id) {
			targets = append(targets, id)
		} else if module.Opaque || !known {
			opaque = append(opaque, id)
		}
	})
	reach := map[string]Reach{}
	importersOf := func(id string) []string { return importers[id] }
	search(opaque, importersOf, func(id string) { reach[id] = InDoubt })
	search(targets, importersOf, func(id string) { reach[id] = Yes })
	result := make([]Reach, len(tests))
	for i, test := range tests {
		result[i] = reach[test]
	}
	return result
}

// Walk calls visit once for each module that the roots lead to, themselves included.
func Walk(graph Graph, roots []string, visit func(id string)) {
	search(roots, func(id string) []string { return graph[id].Imports }, visit)
}

func search(roots []string, next func(id string) []string, visit func(id string)) {
	seen := map[string]bool{}
	for stack := append([]string(nil), roots...); len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[id] {
			seen[id] = true
			visit(id)
			stack = append(stack, next(id)...)
		}
	}
}
