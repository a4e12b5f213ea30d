// Package spec holds the files that the server and every SDK are held to.
package spec

import _ "embed" // for the directive below

// OpenAPI describes the HTTP API.
//
//go:embed openapi.json
var OpenAPI []byte
