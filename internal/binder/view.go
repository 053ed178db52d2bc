package binder

import (
	"reflect"

	"github.com/gcpcanon/gcpcanon/internal/option"
)

// views holds a function for each pair of a model's type and a view's type.
var views = map[[2]reflect.Type]any{}

// RegisterView records how to get an internal view of a model, such as the list
// that its prover works on. Call it only to initialise a variable of the model's
// package.
func RegisterView[V, M any](view func(M, *option.Settings) V) func(M, *option.Settings) V {
	views[[2]reflect.Type{reflect.TypeFor[M](), reflect.TypeFor[V]()}] = view
	return view
}

// View returns a view that the model's package has registered.
func View[V, M any](model M, s *option.Settings) V {
	view, isRegistered := views[[2]reflect.Type{reflect.TypeFor[M](), reflect.TypeFor[V]()}].(func(M, *option.Settings) V)
	if !isRegistered {
		panic("gcpcanon: " + reflect.TypeFor[M]().String() + " has no view as " + reflect.TypeFor[V]().String())
	}
	return view(model, s)
}
