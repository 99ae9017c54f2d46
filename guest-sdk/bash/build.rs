fn main() {
    // The shell recurses deeply, and the usual megabyte ends at a few dozen nested function calls.
    println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
}
