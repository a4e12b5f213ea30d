package apitest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/savestone/savestone/spec"
)

// Document is the OpenAPI document, made strict so that a field which it lacks fails a test.
var Document = sync.OnceValue(func() *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromData(spec.OpenAPI)
	if err != nil {
		panic(err)
	}
	for _, item := range document.Paths.Map() {
		for _, operation := range item.Operations() {
			for _, response := range operation.Responses.Map() {
				for _, content := range response.Value.Content {
					forbidUnlisted(content.Schema)
				}
			}
		}
	}
	return document
})

func forbidUnlisted(ref *openapi3.SchemaRef) {
	if ref == nil || ref.Value.AdditionalProperties.Has != nil {
		return
	}
	if len(ref.Value.Properties) > 0 {
		ref.Value.AdditionalProperties.Has = new(false)
	}
	for _, property := range ref.Value.Properties {
		forbidUnlisted(property)
	}
	for _, inner := range append(openapi3.SchemaRefs{ref.Value.Items, ref.Value.AdditionalProperties.Schema}, ref.Value.AllOf...) {
		forbidUnlisted(inner)
	}
}

var router = sync.OnceValue(func() routers.Router {
	router, err := legacy.NewRouter(Document())
	if err != nil {
		panic(err)
	}
	return router
})

// Succeeded has the id of each operation whose 200 reply has been checked.
var Succeeded sync.Map

// checkContract holds a reply to what is true of all replies, and to the OpenAPI document.
func checkContract(r *http.Request, reply Reply) error {
	switch {
	case reply.Header.Get("Access-Control-Allow-Origin") != "*":
		return errors.New("the reply does not allow every origin")
	case reply.Status != http.StatusOK && reply.Status < http.StatusBadRequest:
		return fmt.Errorf("the status is %d", reply.Status)
	case (reply.Status == http.StatusTooManyRequests || reply.Status >= http.StatusInternalServerError) &&
		(reply.Header.Get("Retry-After") == "" || reply.Header.Get("Access-Control-Expose-Headers") != "Retry-After"):
		return errors.New("there is no Retry-After that a browser can read")
	case r.Method == http.MethodOptions:
		return nil
	}
	route, parameters, err := router().FindRoute(r)
	if err != nil && reply.Status == http.StatusOK {
		return err
	}
	if err != nil {
		// Every operation has the same error reply.
		item := Document().Paths.Value("/healthz")
		route = &routers.Route{Spec: Document(), PathItem: item, Operation: item.Get}
	}
	if reply.Status == http.StatusOK {
		Succeeded.Store(route.Operation.OperationID, true)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, PathParams: parameters, Route: route},
		Status:                 reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
	})
}
