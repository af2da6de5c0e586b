package testrun

import "slices"

// Varying is a test that failed in some runs and passed in others. Without a Name it is a failure outside any test.
type Varying struct {
	Spec
	Name   string
	Failed int
}

// JoinRepeats returns one outcome for several runs of the same test files. Whatever failed in any of them has failed,
// and is shown as it first did.
func JoinRepeats(runs []*Outcome) *Outcome {
	if len(runs) == 1 {
		return runs[0]
	}
	joined := &Outcome{Repeats: len(runs), NotKept: runs[0].NotKept}
	bySpec := map[Spec][]*FileResult{}
	for _, run := range runs {
		joined.Ran = max(joined.Ran, run.Ran)
		joined.Snapshots.Add(run.Snapshots)
		joined.Unhandled = append(joined.Unhandled, run.Unhandled...)
		for _, file := range run.Files {
			if bySpec[file.Spec] == nil {
				joined.Files = append(joined.Files, file)
			}
			bySpec[file.Spec] = append(bySpec[file.Spec], file)
		}
	}
	for i, file := range joined.Files {
		var varying []Varying
		joined.Files[i], varying = joinFile(bySpec[file.Spec])
		joined.Varying = append(joined.Varying, varying...)
	}
	return joined
}

func joinFile(runs []*FileResult) (*FileResult, []Varying) {
	// Two tests may have one name, and a shuffle changes their order but not their IDs.
	type identity struct{ id, name string }
	joined := *runs[0]
	joined.Tests, joined.Errors = nil, nil
	at, failed, passed, broken := map[identity]int{}, map[int]int{}, map[int]int{}, 0
	for _, run := range runs {
		if len(run.Errors) > 0 {
			if broken++; broken == 1 {
				joined.Errors = run.Errors
			}
		}
		for _, test := range run.Tests {
			i, known := at[identity{test.ID, test.Name}]
			if !known {
				i = len(joined.Tests)
				at[identity{test.ID, test.Name}], joined.Tests = i, append(joined.Tests, test)
			}
			if weight(test) > weight(joined.Tests[i]) {
				joined.Tests[i] = test
			}
			switch test.State { //nolint:exhaustive // A test that did not run has not varied.
			case Fail:
				failed[i]++
			case Pass:
				passed[i]++
			}
		}
	}
	var varying []Varying
	if broken > 0 && broken < len(runs) {
		varying = append(varying, Varying{Spec: joined.Spec, Failed: broken})
	}
	for i, test := range joined.Tests {
		if failed[i] > 0 && passed[i] > 0 {
			varying = append(varying, Varying{joined.Spec, test.Name, failed[i]})
		}
	}
	return &joined, slices.Clip(varying)
}

// weight orders the results of one test by how much a reader needs to see them.
func weight(test Test) int {
	return map[State]int{Fail: 3, Pass: 1 + min(test.Retries, 1)}[test.State]
}
