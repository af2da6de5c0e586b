import Testing
import Calc

@Test func adds() { #expect(add(1, 2) == 3) }
@Test("Sums are right") func wrongSum() { #expect(add(2, 2) == 5, "two and two") }
@Test(arguments: [1, 2]) func isOdd(n: Int) { #expect(n % 2 == 1) }
@Test func known() { withKnownIssue { #expect(add(0, 0) == 1) } }
@Test func throwing() throws { throw Refused() }
