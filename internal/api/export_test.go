package api

// Routes lists what the server answers, as "METHOD path".
func Routes() (all []string) {
	for path, byMethod := range routes {
		for method := range byMethod {
			all = append(all, method+" "+path)
		}
	}
	return all
}
