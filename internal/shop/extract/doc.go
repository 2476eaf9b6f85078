// Package extract reads the price of a product from its page. Start at [Read].
//
// # The steps
//
// Files are named after their step. In order:
//
//  1. Check the response (reader.go, page_*.go). An HTTP status or a redirect to the front page may decide the
//     result at once. Otherwise the body is decoded to UTF-8, and cut down if its tree would take too much memory.
//     A body that is JSON is read by json_response*.go instead, and goes on at step 7.
//  2. Parse the HTML, once, into a document (html_*.go).
//  3. Read the data meant for machines. Each source turns the document into products with offers and raw prices
//     (product.go). The sources are JSON-LD, microdata, RDFa and OpenGraph (markup_*.go), and the platform JSON,
//     application state and analytics events in scripts (script_*.go). Comments call them all "markup".
//  4. Read the text meant for people (text_*.go):
//     lay it out as runs in boxes (layout, style);
//     find the amounts (figure);
//     find the title, the buy button and the regions about other products (view, title, region, models);
//     read each amount's label (cue, label), give it a role (role, terms) and score it (score).
//  5. Choose the price (choose.go, which also drives step 4, and choose_*.go):
//     keep the page's own product and variant (subject), collect what each source says of it (evidence),
//     add up the points of markup and text for each price (rank, conflict), and build the result (result, explain).
//     text_stock.go and text_free.go decide whether the product is sold out or free.
//  6. Recognise a bot check or a "not found" page (page_error.go), and describe the page (page_about.go).
//  7. Let a store rule or a watch's selector overrule the result (rule*.go).
//
// Package amount reads every amount, and price.go settles its currency and scale. The points are in weights.go,
// the distances, sizes and ratios in thresholds.go, and the phrases of each language in the cues folder.
//
// # Terms
//
//   - A run is one text node. Positions and distances in the text are counted in runs.
//   - A box is an element, with the runs that it holds.
//   - A figure is a number in the text that may be money.
//   - A cue is a meaning found in words, class names or styles, such as "former price" or "hidden".
//   - A price's role is what it is to the buyer: the price, a list price, a member price, and so on.
//   - A candidate is one distinct price, with the points that all its mentions have earned.
package extract
