// Package fit cuts reports to a number of bytes. Each function returns a copy that keeps what matters most, and that
// counts what it leaves out and says how to get it. The report that it is given stays as it was.
package fit
