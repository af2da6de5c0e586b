package inputs

import "golang.org/x/sys/windows/registry"

// region returns the settings from which Node takes its time zone and its locale.
func region() string {
	return setting(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Control\TimeZoneInformation`, "TimeZoneKeyName") +
		"," + setting(registry.CURRENT_USER, `Control Panel\International`, "LocaleName")
}

// setting is empty for a value that cannot be read.
func setting(root registry.Key, path, name string) string {
	key, err := registry.OpenKey(root, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name)
	return value
}
