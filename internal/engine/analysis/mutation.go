package analysis

// MutationQuestion asks which edits to the covered code of a project, of targets in it, or of a change no test notices.
type MutationQuestion struct {
	Project
	// Targets are files and directories: absolute, or relative to Root.
	Targets []string
	// Changed asks about the lines that differ from Base, or from the default branch.
	Changed bool
	Base    string
	// Exclude, unless nil, replaces the config's coverage.exclude.
	Exclude           []string
	NoDefaultExcludes bool
	// Fresh reuses nothing.
	Fresh bool
	// ConfirmAll confirms every survivor in fresh workers, and not only the one that each finding shows.
	ConfirmAll bool
	OnProgress func(Progress)
}
