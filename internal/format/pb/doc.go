// Package pb holds the protobuf types that tbgo decodes. The .proto files
// beside it declare only the fields in use; `make proto` regenerates the Go.
// Text fields are bytes wherever writers are known to put invalid UTF-8 in them.
package pb
