package format_test

import (
	"log"
	"os"

	"github.com/allot-rl/allot/graphs/format"
)

func Example() {
	library, err := format.Load([]string{"testdata/*.dot"}, func(warning string) { log.Print(warning) })
	if err != nil {
		log.Fatal(err)
	}
	if err := format.WriteJSON(os.Stdout, library); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [
	//   {"name":"camera","tasks":[
	//     {"id":"capture","work":1,"pin":"device"},
	//     {"id":"detect","work":8}
	//   ],"edges":[
	//     {"from":"capture","to":"detect","data":3}
	//   ]}
	// ]
}
