//go:build unix

package inputs

// region is empty: here Node takes its time zone and its locale from variables and from /etc/localtime.
func region() string { return "" }
