package io.tideline.simulator.workload;

import static io.tideline.simulator.tidb.TableSpec.table;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.datetime;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.enumOf;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.json;
import static io.tideline.simulator.types.Columns.text;
import static io.tideline.simulator.types.Columns.timestamp;
import static io.tideline.simulator.types.Columns.tinyint;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A small shop in the database {@code shop}. The same seed and calls give the same rows. Its
 * methods may be called while it runs in the background.
 */
public final class ShopWorkload {
  public static final String DATABASE = "shop";

  private static final int PRODUCTS = 20;
  private static final int MAX_OPEN_ORDERS = 300;
  private static final LocalDateTime OPENING = LocalDateTime.of(2026, 1, 5, 9, 0);
  private static final List<String> CITIES =
      List.of("Lisbon", "Zürich", "杭州", "São Paulo", "Nairobi");
  private static final List<String> TIERS = List.of("basic", "silver", "gold");

  private record Order(long id, int lines) {}

  private final SimulatedCluster cluster;
  private final Random random;
  private final Table customers;
  private final Table products;
  private final Table orders;
  private final Table orderItems;
  private final List<Order> openOrders = new ArrayList<>();
  private @Nullable Table reviews;
  private long steps;
  private long lastCustomer;
  private long lastReview;

  /** Creates the four tables, empty. */
  public ShopWorkload(SimulatedCluster cluster, long seed) {
    this.cluster = cluster;
    this.random = new Random(seed);
    customers =
        cluster.createTable(
            DATABASE,
            "customers",
            bigint("id").primaryKey(),
            varchar("name", 60).notNull(),
            varchar("city", 40),
            timestamp("joined_at", 0));
    products =
        cluster.createTable(
            DATABASE,
            "products",
            varchar("sku", 16).primaryKey(),
            decimal("price", 8, 2).notNull(),
            integer("stock").unsigned(),
            json("attributes"));
    orders =
        cluster.createTable(
            table(
                    DATABASE,
                    "orders",
                    bigint("id").primaryKey(),
                    bigint("customer_id").notNull(),
                    enumOf("status", "placed", "paid", "shipped").notNull().defaultValue("placed"),
                    text("note"),
                    decimal("total", 10, 2),
                    datetime("updated_at", 3))
                .index("by_customer", "customer_id"));
    orderItems =
        cluster.createTable(
            DATABASE,
            "order_items",
            bigint("order_id").primaryKey(),
            integer("line").primaryKey(),
            varchar("sku", 16),
            tinyint("quantity"));
  }

  public Table customers() {
    return customers;
  }

  public Table products() {
    return products;
  }

  public Table orders() {
    return orders;
  }

  public Table orderItems() {
    return orderItems;
  }

  /** The four tables, and the reviews once they exist. */
  public synchronized List<Table> tables() {
    return Stream.of(customers, products, orders, orderItems, reviews)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Commits one transaction and returns its commit ts. Now and then rolls one back first. */
  public synchronized long step() {
    if (steps > 0 && random.nextInt(20) == 0) {
      cluster.begin().insert(customers, -1, "Undecided").prewrite().rollback();
    }
    Transaction transaction = begin();
    int choice = random.nextInt(100);
    if (++steps == 1) {
      stockShelves(transaction);
      signUp(transaction);
    } else if (choice < 8) {
      signUp(transaction);
    } else if (choice < 16) {
      transaction.update(customers, customer(), profile());
    } else if (choice < 24 && reviews != null) {
      transaction.insert(
          reviews, ++lastReview, sku(), 1 + random.nextInt(5), "Review " + lastReview);
    } else if (openOrders.isEmpty() || (choice < 60 && openOrders.size() < MAX_OPEN_ORDERS)) {
      placeOrder(transaction);
    } else if (choice < 85) {
      advanceOrder(transaction);
    } else {
      cancelOrder(transaction);
    }
    return transaction.commit();
  }

  /** Runs some steps and returns the last commit ts. */
  public long steps(int count) {
    long commitTs = 0;
    for (int i = 0; i < count; i++) {
      commitTs = step();
    }
    return commitTs;
  }

  /** Steps on a thread of its own. The release waits for it, and throws what it threw. */
  public Hold runInBackground(int transactionsPerSecond) {
    return new Pacer(transactionsPerSecond, this::step);
  }

  /** CREATE TABLE reviews, whose primary key is not clustered. */
  public synchronized Table createReviews() {
    reviews =
        cluster.createTable(
            table(
                    DATABASE,
                    "reviews",
                    bigint("id").primaryKey(),
                    varchar("sku", 16),
                    tinyint("stars"),
                    text("body"))
                .nonClustered());
    return reviews;
  }

  /** ADD COLUMN customers.tier, with a default that older rows take. Returns the DDL's ts. */
  public synchronized long addCustomerTier() {
    return customers.addColumn(varchar("tier", 10).notNull().defaultValue(TIERS.get(0)));
  }

  /** DROP COLUMN orders.note. Returns the DDL's ts. */
  public synchronized long dropOrderNote() {
    return orders.dropColumn("note");
  }

  private Transaction begin() {
    Transaction transaction =
        random.nextBoolean() ? cluster.begin() : cluster.begin().pessimistic();
    return switch (random.nextInt(3)) {
      case 0 -> transaction.onePhase();
      case 1 -> transaction.asyncCommit();
      default -> transaction;
    };
  }

  private void stockShelves(Transaction transaction) {
    for (int product = 0; product < PRODUCTS; product++) {
      transaction.insert(
          products,
          "SKU-" + product,
          price(product),
          1000,
          Map.of("grams", 50 + random.nextInt(900), "fragile", product % 3 == 0));
    }
  }

  private void signUp(Transaction transaction) {
    Map<String, Object> row = profile();
    row.putAll(Map.of("id", ++lastCustomer, "joined_at", clock()));
    transaction.insert(customers, row);
  }

  private Map<String, Object> profile() {
    Map<String, Object> row =
        new HashMap<>(Map.of("name", "Customer " + steps, "city", pick(CITIES)));
    if (has(customers, "tier")) {
      row.put("tier", pick(TIERS));
    }
    return row;
  }

  private void placeOrder(Transaction transaction) {
    Order order = new Order(steps, 1 + random.nextInt(3));
    BigDecimal total = BigDecimal.ZERO;
    for (int line = 1; line <= order.lines; line++) {
      int product = random.nextInt(PRODUCTS);
      int quantity = 1 + random.nextInt(4);
      total = total.add(price(product).multiply(BigDecimal.valueOf(quantity)));
      transaction.insert(orderItems, order.id, line, "SKU-" + product, quantity);
      transaction.update(products, "SKU-" + product, "stock", random.nextInt(1000));
    }
    long customer = customer();
    Map<String, Object> row =
        new HashMap<>(
            Map.of("id", order.id, "customer_id", customer, "total", total, "updated_at", clock()));
    if (has(orders, "note") && random.nextInt(3) == 0) {
      row.put("note", "Leave at the door. ".repeat(random.nextInt(10) == 0 ? 20 : 1).trim());
    }
    transaction.insert(orders, row).lock(customers, customer);
    openOrders.add(order);
  }

  private void advanceOrder(Transaction transaction) {
    Order order = pick(openOrders);
    boolean ships = random.nextBoolean();
    transaction.update(
        orders, order.id, Map.of("status", ships ? "shipped" : "paid", "updated_at", clock()));
    if (ships) {
      openOrders.remove(order);
    }
  }

  private void cancelOrder(Transaction transaction) {
    Order order = openOrders.remove(random.nextInt(openOrders.size()));
    transaction.delete(orders, order.id);
    for (int line = 1; line <= order.lines; line++) {
      transaction.delete(orderItems, List.of(order.id, line));
    }
  }

  private long customer() {
    return 1 + random.nextLong(lastCustomer);
  }

  private String sku() {
    return "SKU-" + random.nextInt(PRODUCTS);
  }

  private LocalDateTime clock() {
    return OPENING.plusNanos(steps * 1_250_000_000L);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static BigDecimal price(int product) {
    return BigDecimal.valueOf(450 + 275L * product, 2);
  }

  private static boolean has(Table table, String column) {
    return table.columns().stream().anyMatch(one -> one.name().equals(column));
  }
}
