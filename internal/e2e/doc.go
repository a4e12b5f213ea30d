// Package e2e tests the built program, as a process.
package e2e
