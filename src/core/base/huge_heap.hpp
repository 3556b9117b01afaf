#pragma once

namespace fetool {

// From now on small buffers get huge pages too, in the first 128 MB of the heap. For work that
// touches that much once, and so pays for each page. It calls keep_freed_memory().
void use_huge_heap();

}  // namespace fetool
