mod shop {
    pub struct Till(pub u64);

    impl Till {
        #[inline(never)]
        pub fn count(&mut self) {
            for i in 0..200_000_000 {
                unsafe { std::ptr::write_volatile(&mut self.0, i) };
            }
        }
    }
}

fn main() {
    shop::Till(0).count();
    println!("counted");
}
