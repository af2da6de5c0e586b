import XCTest
import Calc

struct Refused: Error {}

final class ClassicTests: XCTestCase {
    func testAdds() { XCTAssertEqual(add(1, 2), 3) }
    func testWrongSum() { XCTAssertEqual(add(1, 2), 4, "sum is off") }
    func testLines() { XCTAssertEqual("one\ntwo", "one\nthree") }
    func testThrows() throws { throw Refused() }
}
