package facts

// Trace is what each test of one file ran in the traced files.
type Trace []TracedScript

// TracedScript is one module as one worker ran it. Offsets and columns count UTF-16 units, from 0.
type TracedScript struct {
	File string `json:"file"`
	// Places holds three numbers for each place in the code that a source map ties to File: the offset in the code,
	// in rising order, and the line and column in the file.
	Places []int       `json:"places"`
	Runs   []TracedRun `json:"runs"`
}

// TracedRun is what ran of a script during one test or, outside its tests, during one suite or test file.
type TracedRun struct {
	// Task is Vitest's ID of the test, suite or file. It starts with the IDs of those that hold it.
	Task string `json:"task"`
	// Ranges holds three numbers for each of V8's ranges: its start, its end and how often it ran. Of the ranges around
	// an offset the innermost counts, and without any the code there did not run.
	Ranges []int `json:"ranges"`
}
