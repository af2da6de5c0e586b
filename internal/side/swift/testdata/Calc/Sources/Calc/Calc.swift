public func add(_ a: Int, _ b: Int) -> Int { a + b }

public func first(_ values: [Int]) -> Int {
    guard let value = values.first else { fatalError("no values") }
    return value
}
