package filekind

// Listed is what a Vitest config says about a file, where its name does not tell.
type Listed struct {
	// AsTest is set for a file that holds nothing but tests. Source with tests inside it is still source.
	AsTest bool
	// AsSetUp is set for a set-up file or a config.
	AsSetUp bool
}

// DefaultExclude names the default exclude that leaves a file out of the coverage, such as "stories", or returns ""
// if none does. Give the path from the target down, so that a target inside a helper folder can be measured.
func DefaultExclude(file string, listed Listed) string {
	switch folder := HelperFolder(file); {
	case folder != "":
		return folder + " directories"
	case listed.AsTest || IsTest(file):
		return "tests"
	case IsStory(file):
		return "stories"
	case listed.AsSetUp:
		return "set-up and config files"
	}
	return ""
}
