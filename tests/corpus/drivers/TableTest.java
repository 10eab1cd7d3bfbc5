import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The system of conftest.py. */
class TableTest extends Emitted {
    private final List<String> lines = Files.readAllLines(Path.of("system.tsv"));
    private final List<String[]> rows = lines.stream().skip(1).map(line -> line.split("\t")).toList();
    private String state;

    TableTest() throws Exception {}

    @Override
    protected List<String> product() {
        return lines.get(0).isEmpty() ? List.of() : List.of(lines.get(0).split(" "));
    }

    @Override
    protected void reset() {
        if (!offer("reset")) {
            state = rows.get(0)[0];
        }
    }

    @Override
    protected List<String> enabled() {
        return rows.stream().filter(row -> row[0].equals(state)).map(row -> row[1]).toList();
    }

    @Override
    protected boolean offer(String action) {
        var step = rows.stream().filter(row -> row[0].equals(state) && row[1].equals(action)).findFirst();
        step.ifPresent(row -> state = row[2]);
        return step.isPresent();
    }

    @Override
    protected boolean input(String action) {
        return offer(action + "?");
    }

    @Override
    protected String observe(Duration timeout) {
        var output = enabled().stream().filter(label -> label.endsWith("!")).findFirst();
        output.ifPresent(this::offer);
        return output.map(label -> label.substring(0, label.length() - 1)).orElse(null);
    }

    @Override
    protected boolean check(String vertex) {
        return vertex.equals(state);
    }
}
