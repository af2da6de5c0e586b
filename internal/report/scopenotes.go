package report

// ScopeNotes are whole sentences on the files and tests that a measurement leaves out, for a report that judges no
// threshold.
func (m Measurement) ScopeNotes() []string {
	m.Rules, m.Packages, m.TypeTestsLeftOut = nil, nil, 0
	notes := measurementNotes(&m, nil)
	if len(m.Unmeasured) > 0 {
		notes = append(notes, unmeasuredNote(&m, m.Unmeasured))
	}
	return notes
}
